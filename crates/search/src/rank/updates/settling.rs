//! Which conflicts are clear enough to settle with nobody looking. In any doubt, none is.

use super::wording::Wording;
use crate::rank::candidate::Candidate;

const PARAPHRASE: f32 = 0.9;
const SAME_SUBJECT: f32 = 0.7;
/// Words with which a longer text says less, or something else, than a shorter that it contains.
const QUALIFIERS: [&str; 14] = [
    "if",
    "unless",
    "except",
    "only",
    "but",
    "when",
    "until",
    "before",
    "after",
    "without",
    "maybe",
    "sometimes",
    "usually",
    "was",
];
/// What stands before the value that a statement gives, as against one that names its subject.
const GIVES: [&str; 6] = ["is", "are", "on", "at", "to", "be"];

/// Whether `kept` says all that its near-duplicate does, and gives no other value.
pub fn restates(kept: &Candidate<'_>, other: &Candidate<'_>, similarity: f32) -> bool {
    let (ours, theirs) = (Wording::of(kept), Wording::of(other));
    // Words leave out signs and symbols, as of `-5` and `a < b`.
    if symbols(kept.passage) != symbols(other.passage) {
        return false;
    }
    let qualifiers =
        |wording: &Wording| QUALIFIERS.map(|word| wording.words.iter().any(|own| own == word));
    let agree = numbers(&ours) == numbers(&theirs)
        && theirs
            .labels
            .iter()
            .all(|label| ours.labels.contains(label) || ours.words.contains(label))
        && ours.is_negative() == theirs.is_negative()
        && !ours.has_an_opposite_in(&theirs)
        && qualifiers(&ours) == qualifiers(&theirs);
    let shared = |one: &Wording, other: &Wording| -> Vec<_> {
        one.sequence.iter().copied().filter(|term| other.terms.contains(term)).collect()
    };
    let lacked: Vec<_> = theirs.terms.difference(&ours.terms).collect();
    let is_reworded =
        similarity >= PARAPHRASE && !lacked.iter().any(|term| theirs.is_contrasted(**term, &ours));
    agree && shared(&ours, &theirs) == shared(&theirs, &ours) && (lacked.is_empty() || is_reworded)
}

/// Whether the later plainly replaces the earlier: it reports a change in the same subject, or is
/// the same statement with another value at its end.
pub fn replaces(later: &Candidate<'_>, earlier: &Candidate<'_>, similarity: f32) -> bool {
    let (new, old) = (Wording::of(later), Wording::of(earlier));
    let reports_change = new.reports_change
        && !old.reports_change
        && similarity >= SAME_SUBJECT
        && old.sequence.first().is_some_and(|first| new.sequence.first() == Some(first));
    let gives_another_value = match (&old.words[..], &new.words[..]) {
        ([start @ .., before], [same @ .., after]) => {
            start == same
                && start.last().is_some_and(|word| GIVES.contains(&word.as_str()))
                && [before, after].iter().all(|word| word.contains(char::is_numeric))
        }
        _ => false,
    };
    reports_change || gives_another_value
}

fn numbers(wording: &Wording) -> Vec<&String> {
    wording.words.iter().filter(|word| word.contains(char::is_numeric)).collect()
}

/// All but the punctuation of prose.
fn symbols(text: &str) -> String {
    let is_prose = |c: char| c.is_alphanumeric() || c.is_whitespace() || ".,;:!'’\"“”`".contains(c);
    text.chars().filter(|c| !is_prose(*c)).collect()
}
