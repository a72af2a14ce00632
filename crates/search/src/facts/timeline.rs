//! Plays the claims on one topic in order of time: which hold, and which gave way to which.
//! It judges nothing itself, but follows the verdicts on their memories.

use jiff::Timestamp;
use lorekeep_types::{Claim, Origin};

use super::stems::ContentStems;
use crate::keys::MemoryKey;
use crate::language::english::statements::SAME_PREDICATES;
use crate::language::is_among;
use crate::text::{lower_words, stem};

/// One occasion on which a claim was made.
#[derive(Debug, Clone, Copy)]
pub struct Assertion<'a> {
    pub claim: &'a Claim,
    pub memory: MemoryKey,
    pub at: Timestamp,
    pub is_message: bool,
}

impl Assertion<'_> {
    /// No verdict is passed on a message, and none is needed where a caller spells a change out.
    fn is_taken_at_its_word(&self, earlier: &Self) -> bool {
        match self.claim.origin {
            Origin::Stated => true,
            Origin::Llm if earlier.claim.origin == Origin::Stated => false,
            Origin::Llm | Origin::Rules => self.is_message || earlier.is_message,
        }
    }
}

/// What has been ruled on an earlier memory and a later one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Replaced,
    EarlierHolds,
}

/// A claim that held for a time. It refers to assertions by their position.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldClaim {
    /// The assertions that support it, oldest first.
    pub evidence: Vec<usize>,
    pub ended_by: Option<usize>,
}

/// `assertions` must be in order of time. `verdict` is given an earlier memory and a later one.
pub fn timeline(
    assertions: &[Assertion<'_>],
    verdict: impl Fn(MemoryKey, MemoryKey) -> Option<Verdict>,
) -> Vec<HeldClaim> {
    let parts: Vec<_> = assertions.iter().map(|assertion| Parts::of(assertion.claim)).collect();
    let mut spans = Vec::<HeldClaim>::new();
    for (position, (new, now)) in parts.iter().zip(assertions).enumerate() {
        let mut is_known = false;
        for belief in spans.iter_mut().filter(|belief| belief.ended_by.is_none()) {
            let Some(&last) = belief.evidence.last() else { continue };
            let (old, then) = (&parts[last], &assertions[last]);
            let verdict = verdict(then.memory, now.memory);
            if then.claim.until.is_some_and(|until| until < now.at) && then.memory != now.memory {
                continue;
            }
            if !new.claim.is_denial && (&old.slot, &old.object) == (&new.slot, &new.object) {
                belief.evidence.push(position);
                is_known = true;
            } else if then.memory != now.memory
                && verdict.map_or_else(
                    || now.is_taken_at_its_word(then) && new.retracts(old),
                    |verdict| verdict == Verdict::Replaced,
                )
            {
                belief.ended_by = Some(position);
            }
        }
        if !is_known && !new.claim.is_denial {
            spans.push(HeldClaim { evidence: vec![position], ended_by: None });
        }
    }
    spans
}

struct Parts<'a> {
    claim: &'a Claim,
    slot: String,
    /// The object's stems, and the signs that those leave out.
    object: (Vec<String>, String),
}

impl<'a> Parts<'a> {
    fn of(claim: &'a Claim) -> Self {
        let words = lower_words(&claim.object).filter(|word| !is_among(word, "the"));
        let signs = claim.object.matches(['<', '>', '=', '+', '-', '$', '€', '£']);
        let object = (words.map(|word| stem(&word).into_owned()).collect(), signs.collect());
        Self { claim, slot: slot(&claim.predicate), object }
    }

    /// Whether it denies the old claim, or names it as what it takes the place of.
    fn retracts(&self, old: &Self) -> bool {
        let is_old = |named: &str| ContentStems::of(named) == ContentStems::of(&old.claim.object);
        self.slot == old.slot
            && match self.claim.is_denial {
                true => self.object == old.object,
                false => self.claim.instead_of.as_deref().is_some_and(is_old),
            }
    }
}

/// Reduces a predicate to one spelling for all that mean the same.
fn slot(predicate: &str) -> String {
    let words = predicate.split([' ', '_']).flat_map(lower_words);
    let stems = words.map(|word| {
        if is_among(&word, "am are") { "is".to_owned() } else { stem(&word).into_owned() }
    });
    let stems = stems.collect::<Vec<_>>().join(" ");
    let same = SAME_PREDICATES.iter().find(|(_, others)| is_listed(&stems, others));
    same.map_or(stems, |(usual, _)| (*usual).to_owned())
}

fn is_listed(predicate: &str, list: &str) -> bool {
    list.split(',').any(|listed| listed == predicate)
}
