//! Reads claims from plain English statements.
//!
//! The rules are narrow on purpose: a claim that is missed costs little, as the memory is still
//! recalled, while a wrong one is passed off as knowledge.

mod clauses;
mod people;
mod things;

use lorekeep_types::{Claim, Kind, Memory, Zone, details, limits};

use super::pieces::pieces;
use super::topics::identity;
use crate::language::english::statements::MACHINES;
use crate::language::is_among;
use crate::text::{Reach, periods, sentences};

/// Later sentences of a long text depend on what came before, so they are not read.
const MAX_SENTENCES: usize = 12;
const MAX_CLAIMS: usize = 8;
const MAX_SENTENCE_BYTES: usize = 400;

pub fn claims(memory: &Memory) -> Vec<Claim> {
    let (content, kind) = (&memory.text.content, memory.kind);
    if let Some(claim) = details::stated(&memory.text.details) {
        let is_trait = kind == Kind::Preference;
        return vec![Claim { is_trait, quote: 0..content.len(), ..claim }];
    }
    let speaks_of_things =
        matches!(kind, Kind::Fact | Kind::Decision | Kind::Observation | Kind::Pattern);
    let speaker = memory.text.author.as_deref().unwrap_or(Claim::USER);
    if !(speaks_of_things || matches!(kind, Kind::Preference | Kind::Message | Kind::Event))
        || (kind == Kind::Message && is_among(&speaker.to_lowercase(), MACHINES))
    {
        return Vec::new();
    }
    let mut claims = Vec::<Claim>::new();
    for (index, span) in sentences(content).take(MAX_SENTENCES).enumerate() {
        if span.len() > MAX_SENTENCE_BYTES {
            continue;
        }
        let sentence = pieces(&content[span.clone()]);
        let mut found = Vec::new();
        if clauses::is_plain(&sentence) {
            found = people::claims(&sentence, speaker, kind);
            if found.is_empty() && speaks_of_things {
                found = things::claims(&sentence, index == 0);
            }
        }
        if found.is_empty() && kind == Kind::Preference && index == 0 {
            found.extend(people::instruction(&sentence, speaker));
        }
        for claim in found {
            let claim = dated(Claim { quote: span.clone(), ..claim }, memory);
            let fits = |part: &str| (1..=limits::NAME_BYTES).contains(&part.len());
            let is_new = || !claims.iter().any(|known| identity(known) == identity(&claim));
            if fits(&claim.subject) && fits(&claim.object) && is_new() {
                claims.push(claim);
            }
        }
    }
    claims.truncate(MAX_CLAIMS);
    claims
}

/// Moves "since 2019" or "until 1 March 2027" from the end of the object to the claim's times.
fn dated(mut claim: Claim, memory: &Memory) -> Claim {
    while let Some((period, span)) = periods(&claim.object, Zone::UTC.day(memory.at)).pop() {
        let before = claim.object[..span.start].trim_end();
        let (start, end) = period.instants(&Zone::UTC);
        match before.rsplit_once(' ').filter(|_| span.end == claim.object.len()) {
            Some((rest, "since")) if period.reach == Reach::After => {
                (claim.from, claim.object) = (Some(start), rest.to_owned());
            }
            Some((rest, "until")) if !period.is_yearly => {
                (claim.until, claim.object) = (Some(end), rest.to_owned());
            }
            _ => break,
        }
    }
    claim
}
