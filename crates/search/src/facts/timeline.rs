//! Plays the claims on one topic in order of time: which hold, and which gave way to which.

use jiff::Timestamp;
use lorekeep_types::{Claim, Origin};

use super::stems::ContentStems;
use crate::keys::MemoryKey;
use crate::language::english::statements::{
    ALTERNATIVES, MANY_VALUED, SAME_PREDICATES, SINGLE_VALUED,
};
use crate::language::is_among;
use crate::text::{lower_words, stem};

/// One occasion on which a claim was made.
#[derive(Debug, Clone, Copy)]
pub struct Assertion<'a> {
    pub claim: &'a Claim,
    pub memory: MemoryKey,
    pub at: Timestamp,
}

/// What is known of an earlier memory and a later one, apart from their claims.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Contradict,
    /// Someone has said that the earlier holds, or the two are about different things.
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
                && (then.claim.origin, now.claim.origin) != (Origin::Stated, Origin::Llm)
                && verdict != Some(Verdict::EarlierHolds)
                && new.ends(old, verdict)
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
    /// The object is split at "for" into a value and a purpose, such as "8081" and "metrics".
    value: ContentStems,
    purpose: ContentStems,
    instead_of: Option<ContentStems>,
}

impl<'a> Parts<'a> {
    fn of(claim: &'a Claim) -> Self {
        let (value, purpose) = claim.object.split_once(" for ").unwrap_or((&claim.object, ""));
        let words = lower_words(&claim.object).filter(|word| !is_among(word, "the"));
        let signs = claim.object.matches(['<', '>', '=', '+', '-', '$', '€', '£']);
        Self {
            claim,
            slot: slot(&claim.predicate),
            object: (words.map(|word| stem(&word).into_owned()).collect(), signs.collect()),
            value: ContentStems::of(value),
            purpose: ContentStems::of(purpose),
            instead_of: claim.instead_of.as_deref().map(ContentStems::of),
        }
    }

    fn ends(&self, old: &Self, verdict: Option<Verdict>) -> bool {
        let is_averse = |parts: &Self| is_among(&parts.slot, "dislik avoid");
        if self.object == old.object {
            let is_turned = !self.claim.is_denial && is_averse(self) != is_averse(old);
            let are_fond = [self, old].iter().all(|parts| is_among(&parts.slot, "like prefer"));
            return is_turned || (self.claim.is_denial && (self.slot == old.slot || are_fond));
        }
        let replaces = |one: &Self, other: &Self| {
            one.instead_of.as_ref().is_some_and(|replaced| {
                *replaced == other.value || *replaced == ContentStems::of(&other.claim.object)
            })
        };
        if self.claim.is_denial || self.slot != old.slot {
            return false;
        }
        // That two memories seem to be at odds is only a hint, so it takes a second one.
        let are_single_words =
            self.slot == "is" && [self, old].iter().all(|parts| parts.value.0.len() == 1);
        let reports_a_change = self.slot == "use" && self.claim.predicate.ends_with(" to");
        let seems_to =
            verdict == Some(Verdict::Contradict) && (are_single_words || reports_a_change);
        replaces(self, old)
            || (self.purpose == old.purpose
                && (seems_to || replaces(old, self) || self.takes_the_place_of(old)))
    }

    fn takes_the_place_of(&self, old: &Self) -> bool {
        let differing = |one: &Self, other: &Self| -> Vec<String> {
            one.value.0.iter().filter(|stem| !other.value.0.contains(stem)).cloned().collect()
        };
        let (ours, theirs) = (differing(self, old), differing(old, self));
        let differ_in_a_sign =
            self.object.0 == old.object.0 && self.claim.object.contains(char::is_numeric);
        // One only says more than the other.
        if (ours.is_empty() || theirs.is_empty()) && !differ_in_a_sign {
            return false;
        }
        let differing = || ours.iter().chain(&theirs);
        let are_alternatives =
            ALTERNATIVES.iter().any(|set| differing().all(|stem| is_among(stem, set)));
        let is_owned = self.claim.is_trait && self.claim.subject.contains("'s ");
        // There is one way of linting, but many things are for Python.
        let is_for_a_job = !self.purpose.0.is_empty()
            && ["ing", "ion", "tests"].iter().any(|end| self.claim.object.ends_with(end));
        match self.slot.as_str() {
            "prefer" => is_for_a_job || are_alternatives,
            "is" if is_owned || (self.claim.is_trait && are_alternatives) => true,
            slot => {
                is_listed(slot, SINGLE_VALUED)
                    || (!is_listed(slot, MANY_VALUED) && differing().all(|stem| is_an_amount(stem)))
            }
        }
    }
}

/// An amount is a number or a version, with any unit. "S3", dates and times of day are not.
fn is_an_amount(word: &str) -> bool {
    let digits = word.strip_prefix('v').unwrap_or(word);
    let unit = digits.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '_'));
    unit.len() < digits.len()
        && unit.len() <= 3
        && unit.chars().all(char::is_alphabetic)
        && !is_among(unit, "am pm")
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
