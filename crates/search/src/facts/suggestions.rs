//! What can be said of a memory from its wording: people, dates, a kind and a summary.

use itertools::Itertools;
use lorekeep_types::{Claim, Kind, Memory, Suggested, Zone};

use super::claims::claims;
use super::pieces::{Piece, is_unpunctuated, joined, pieces};
use crate::language::english::statements::*;
use crate::language::is_stop_word;
use crate::text::{Class, lower_words, periods, sentences, words};

const MAX_READ_BYTES: usize = 8000;
const MAX_PER_LIST: usize = 5;
/// A shorter text is its own summary.
const MIN_SUMMARISED_BYTES: usize = 240;
const MAX_SUMMARY_BYTES: usize = 200;
const MAX_TAG_CANDIDATES: usize = 60;

/// Suggests everything but tags, which depend on what else is stored.
pub fn suggest(memory: &Memory) -> Suggested {
    let content = &memory.text.content;
    let text = &content[..content.floor_char_boundary(MAX_READ_BYTES)];
    let dates = sentences(text)
        .flat_map(|span| periods(&text[span], Zone::UTC.day(memory.at)))
        .filter(|(period, _)| !period.is_yearly);
    let dates = dates.map(|(period, _)| match (period.first, period.last) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}/{last}"),
    });
    let people = sentences(text).flat_map(|span| people(&pieces(&text[span])));
    Suggested {
        people: people.unique().take(MAX_PER_LIST).collect(),
        dates: dates.unique().take(MAX_PER_LIST).collect(),
        // Any other kind was chosen by someone.
        kind: (memory.kind == Kind::Fact).then(|| kind(memory, text)).flatten(),
        summary: summary(text)
            .filter(|_| content.len() >= MIN_SUMMARISED_BYTES && memory.text.title.is_none()),
        ..Suggested::default()
    }
}

/// A name counts only where the words around it show that it is a person's.
fn people(sentence: &[Piece<'_>]) -> Vec<String> {
    let is_a_name = |piece: &Piece<'_>| {
        piece.is_capitalised()
            && piece.text.chars().all(|c| c.is_alphabetic() || c == '-')
            && !piece.is_technical()
            && !is_stop_word(&piece.lower)
            && !piece.is(BEFORE_A_PERSON)
            && !piece.is(NOT_NAMES)
    };
    let (mut found, mut start) = (Vec::new(), 0);
    for run in sentence.chunk_by(|a, b| is_a_name(a) && is_a_name(b) && a.punctuation.is_empty()) {
        let (before, after) = (&sentence[..start], &sentence[start + run.len()..]);
        start += run.len();
        let is_introduced = match before {
            [.., meeting, with] if with.is("with to") => meeting.is(MEETINGS),
            [.., word] => word.is(BEFORE_A_PERSON),
            [] => false,
        };
        let acts = after.first().is_some_and(|verb| verb.is(AFTER_A_PERSON))
            && is_unpunctuated(run)
            && !before.last().is_some_and(|word| word.is("the a an"));
        found.extend(
            (is_a_name(&run[0]) && run.len() <= 3 && (is_introduced || acts)).then(|| joined(run)),
        );
    }
    found
}

fn kind(memory: &Memory, text: &str) -> Option<Kind> {
    let opening = format!(" {} ", lower_words(text).take(20).join(" "));
    // A single word counts only as a label at the very start.
    let has = |cue: &str| {
        let at = opening.find(&format!(" {cue} "));
        at.is_some_and(|at| at == 0 || (cue.contains(' ') && cue != "how to"))
    };
    let has_steps =
        ["\n1. ", "\n2. ", "\n3. "].iter().all(|step| format!("\n{text}").contains(step));
    let is_a_taste = |claim: &Claim| {
        claim.subject == Claim::USER
            && ["likes", "dislikes", "prefers", "avoids"].contains(&claim.predicate.as_str())
    };
    let cued = KIND_CUES.iter().find(|(_, cues)| cues.split(',').any(has)).map(|(kind, _)| *kind);
    cued.or(has_steps.then_some(Kind::Procedure))
        .or_else(|| claims(memory).first().is_some_and(is_a_taste).then_some(Kind::Preference))
}

/// A text is summed up by its heading, or else by its first sentence if that says enough.
fn summary(text: &str) -> Option<String> {
    let first_line = text.trim_start().lines().next()?;
    let heading = first_line.strip_prefix('#').map(|line| line.trim_start_matches('#').trim());
    let first = || {
        let says_enough = |sentence: &&str| {
            lower_words(sentence).filter(|word| !is_stop_word(word)).count() >= 4
                && !sentence.ends_with(['?', ':'])
        };
        sentences(text).next().map(|span| &text[span]).filter(says_enough)
    };
    let summary = heading.or_else(first)?;
    (1..=MAX_SUMMARY_BYTES).contains(&summary.len()).then(|| summary.to_owned())
}

/// Lists the words of a text that could be tags, each once and in lower case.
pub fn tag_candidates(text: &str) -> Vec<String> {
    let short = words(text).filter(|word| word.class == Class::Word && word.text.len() <= 40);
    let lower = short.map(|word| word.text.to_lowercase());
    lower.filter(|word| !is_stop_word(word)).unique().take(MAX_TAG_CANDIDATES).collect()
}
