//! Plays the claims on one topic in order of time: which hold, and which gave way to which.

use jiff::Timestamp;
use lorekeep_types::Claim;

use super::keys::Telling;
use crate::MemoryKey;
use crate::script::stem;
use crate::sentences::is_among;
use crate::words::lower_words;

/// Predicates that take one value at a time, as [`slot`] spells them.
const SINGLE: &[&str] = &[
    "live in",
    "work at",
    "work as",
    "is from",
    "was born in",
    "is marri to",
    "listen on",
    "run on",
    "run at",
    "run everi",
    "expir after",
    "expir on",
    "time out after",
    "default to",
    "last",
    "cost",
    "is pin to",
    "is own by",
    "is host on",
    "is host in",
    "is sign with",
    "is set to",
    "is limit to",
    "is valid for",
    "is written in",
    "is key by",
    "belong to",
    "report to",
    "start at",
    "end at",
    "is call",
    "is name",
];
/// Predicates that take any number, however alike the memories that give them.
const MANIFOLD: &[&str] = &[
    "like",
    "dislik",
    "avoid",
    "speak",
    "is allerg to",
    "depend on",
    "use",
    "has",
    "have",
    "support",
    "own",
    "requir",
];
/// To prefer one of each is to prefer none of the others.
const ALTERNATIVES: [&str; 10] = [
    "dark light",
    "tab space",
    "short concis brief ters long detail verbos thorough",
    "formal casual",
    "tea coffe",
    "metric imperi",
    "morn afternoon even",
    "npm yarn pnpm bun",
    "rebas merg squash",
    "window aisl",
];

/// One occasion on which a claim was made.
#[derive(Debug, Clone, Copy)]
pub struct Said<'a> {
    pub claim: &'a Claim,
    pub memory: MemoryKey,
    pub at: Timestamp,
}

/// What is known of two memories as wholes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bond {
    Contradict,
    /// Someone has said that both hold, or that the earlier does.
    EarlierStands,
}

/// Something that was believed for a time. It refers to occasions by their position.
#[derive(Debug, Clone, PartialEq)]
pub struct Held {
    /// Oldest first.
    pub evidence: Vec<usize>,
    pub ended_by: Option<usize>,
}

/// `said` must be in order of time. `bond` is given an earlier memory and a later one.
pub fn timeline(
    said: &[Said<'_>],
    bond: impl Fn(MemoryKey, MemoryKey) -> Option<Bond>,
) -> Vec<Held> {
    let parts: Vec<_> = said.iter().map(|said| Parts::of(said.claim)).collect();
    let mut held = Vec::<Held>::new();
    for (position, (new, now)) in parts.iter().zip(said).enumerate() {
        let mut is_known = false;
        for belief in held.iter_mut().filter(|belief| belief.ended_by.is_none()) {
            let Some(&last) = belief.evidence.last() else { continue };
            let (old, then) = (&parts[last], &said[last]);
            let bond = bond(then.memory, now.memory);
            if then.claim.until.is_some_and(|until| until < now.at) && then.memory != now.memory {
                continue;
            }
            if !new.claim.is_denial && (&old.slot, &old.object) == (&new.slot, &new.object) {
                belief.evidence.push(position);
                is_known = true;
            } else if then.memory != now.memory
                && bond != Some(Bond::EarlierStands)
                && new.ends(old, bond)
            {
                belief.ended_by = Some(position);
            }
        }
        if !is_known && !new.claim.is_denial {
            held.push(Held { evidence: vec![position], ended_by: None });
        }
    }
    held
}

struct Parts<'a> {
    claim: &'a Claim,
    slot: String,
    /// Its words, with any signs that they would leave out.
    object: (Vec<String>, String),
    /// Of the object, what comes before "for", and what after: "8081" and "metrics".
    value: Telling,
    purpose: Telling,
    instead_of: Option<Telling>,
}

impl<'a> Parts<'a> {
    fn of(claim: &'a Claim) -> Self {
        let (value, purpose) = claim.object.split_once(" for ").unwrap_or((&claim.object, ""));
        let words = lower_words(&claim.object).filter(|word| !is_among(word, "the"));
        Self {
            claim,
            slot: slot(&claim.predicate),
            object: (
                words.map(|word| stem(&word).into_owned()).collect(),
                claim.object.matches(['<', '>', '=', '+', '-', '$', '€', '£']).collect(),
            ),
            value: Telling::of(value),
            purpose: Telling::of(purpose),
            instead_of: claim.instead_of.as_deref().map(Telling::of),
        }
    }

    fn ends(&self, old: &Self, bond: Option<Bond>) -> bool {
        let is_averse = |parts: &Self| is_among(&parts.slot, "dislik avoid");
        if self.object == old.object {
            let is_turned = !self.claim.is_denial && is_averse(self) != is_averse(old);
            return is_turned || (self.claim.is_denial && self.slot == old.slot);
        }
        let replaces = |one: &Self, other: &Self| {
            one.instead_of.as_ref().is_some_and(|replaced| {
                *replaced == other.value || *replaced == Telling::of(&other.claim.object)
            })
        };
        if self.claim.is_denial || self.slot != old.slot {
            return false;
        }
        replaces(self, old)
            || (bond == Some(Bond::Contradict) && !self.only_adds())
            || (self.purpose == old.purpose
                && (replaces(old, self) || self.takes_the_place_of(old)))
    }

    fn only_adds(&self) -> bool {
        let reports_a_change = self.slot == "use" && self.claim.predicate.ends_with(" to");
        MANIFOLD.contains(&self.slot.as_str()) && !reports_a_change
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
        let are_alternatives = |set: &&str| {
            [&ours, &theirs].iter().all(|stems| stems.iter().any(|stem| is_among(stem, set)))
        };
        let is_a_number = |stem: &String| stem.contains(char::is_numeric);
        let is_owned = self.claim.is_trait && self.claim.subject.contains("'s ");
        match self.slot.as_str() {
            "prefer" => !self.purpose.0.is_empty() || ALTERNATIVES.iter().any(are_alternatives),
            "is" | "use" | "run" | "take" | "hold" => {
                is_owned || ours.iter().chain(&theirs).all(is_a_number)
            }
            slot => SINGLE.contains(&slot),
        }
    }
}

/// The predicate in one spelling.
fn slot(predicate: &str) -> String {
    let words = predicate.split([' ', '_']).flat_map(lower_words);
    let stems = words.map(|word| {
        if is_among(&word, "am are") { "is".to_owned() } else { stem(&word).into_owned() }
    });
    let stems = stems.collect::<Vec<_>>().join(" ");
    match stems.as_str() {
        "move to" | "reloc to" | "is base in" | "is locat in" | "resid in" => "live in",
        "switch to" | "migrat to" | "upgrad to" => "use",
        "work for" => "work at",
        "love" | "enjoy" => "like",
        "hate" => "dislik",
        other => other,
    }
    .to_owned()
}
