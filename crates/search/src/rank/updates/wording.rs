//! What a passage's words say about change.

use std::collections::HashSet;

use crate::language::english::changes::*;
use crate::language::is_among;
use crate::rank::candidate::Candidate;
use crate::text::{Term, lower_words, plain_terms, proper_names, stem, words};

pub(super) struct Wording {
    pub(super) words: Vec<String>,
    /// The terms of its content words, in order.
    pub(super) sequence: Vec<Term>,
    pub(super) terms: HashSet<Term>,
    /// The words that say which thing it is about: names, numbers, and those of its title and tags.
    pub(super) labels: HashSet<String>,
    /// Each amount, version, port and the like, with what it is an amount of.
    values: Vec<(String, String)>,
    pub(super) reports_change: bool,
}

impl Wording {
    pub(super) fn of(chunk: &Candidate<'_>) -> Self {
        let words: Vec<_> = lower_words(chunk.passage).map(|word| word.replace('’', "'")).collect();
        let sequence: Vec<_> = plain_terms(chunk.passage).collect();
        Self {
            terms: sequence.iter().copied().collect(),
            sequence,
            labels: proper_names(chunk.passage).chain(headings(chunk)).collect(),
            values: values(chunk.passage),
            reports_change: words.iter().any(|word| is_among(word, CHANGES))
                || words.windows(2).any(|pair| is_among(&pair.join("+"), CHANGE_PAIRS)),
            words,
        }
    }

    /// The share of their terms that the two have in common, from 0 to 1.
    pub(super) fn overlap(&self, other: &Self) -> f32 {
        2.0 * self.terms.intersection(&other.terms).count() as f32
            / (self.terms.len() + other.terms.len()).max(1) as f32
    }

    /// Whether it only names one more of something: another allergy, another hobby.
    pub(super) fn adds_to(&self, earlier: &Self) -> bool {
        let is_own_taste = matches!(&self.words[..], [i, verb, ..] if i == "i" && is_among(&format!("{verb}s"), ADDITIVE));
        (is_own_taste || self.words.iter().take(6).any(|word| is_among(word, ADDITIVE)))
            && !self.words.iter().any(|word| is_among(word, CHANGES))
            && self.is_negative() == earlier.is_negative()
    }

    pub(super) fn opens_with_a_term_of(&self, other: &Self) -> bool {
        self.sequence.first().is_some_and(|first| other.terms.contains(first))
    }

    pub(super) fn is_negative(&self) -> bool {
        self.words.iter().any(|word| is_among(word, NEGATIONS))
    }

    /// Whether it has a word in the place of which the other has its opposite.
    pub(super) fn has_an_opposite_in(&self, other: &Self) -> bool {
        let opposes = |a: &str, b: &str| {
            let negates = |prefix| b.len() > 3 && a.strip_prefix(prefix) == Some(b);
            is_among(&format!("{a}+{b}"), OPPOSITES) || NEGATING_PREFIXES.split(' ').any(negates)
        };
        let mut ours = self.words.iter().filter(|word| !other.words.contains(word));
        let theirs: Vec<_> = other.words.iter().filter(|word| !self.words.contains(word)).collect();
        ours.any(|a| theirs.iter().any(|b| opposes(a, b) || opposes(b, a)))
    }

    /// "Always …" and "Never …" differ in their first word, but not in their subject.
    pub(super) fn opens_with_a_polar_word(&self, other: &Self) -> bool {
        let is_polar = |word: &String| {
            is_among(word, NEGATIONS) || OPPOSITES.split([' ', '+']).any(|pole| pole == word)
        };
        [self, other].iter().any(|wording| wording.words.first().is_some_and(is_polar))
    }

    /// Whether the two start alike, and each then ends on a word that the other lacks.
    pub(super) fn ends_otherwise_than(&self, other: &Self) -> bool {
        let shared = self.sequence.iter().zip(&other.sequence).take_while(|(a, b)| a == b).count();
        let ends_apart = |one: &Self, other: &Self| {
            (1..=2).contains(&(one.sequence.len() - shared))
                && one.sequence.last().is_some_and(|last| !other.terms.contains(last))
        };
        ends_apart(self, other) && ends_apart(other, self)
    }

    /// Whether the two first differ in a name that a verb follows: "the port of worker2 is …".
    pub(super) fn names_another_subject_than(&self, other: &Self) -> bool {
        let shared = self.words.iter().zip(&other.words).take_while(|(a, b)| a == b).count();
        [self, other].iter().all(|wording| match &wording.words[shared..] {
            [name, verb, _, ..] => {
                wording.labels.contains(name)
                    && name.starts_with(char::is_alphabetic)
                    && is_among(verb, "is are has have")
            }
            _ => false,
        })
    }

    /// Whether the two give different amounts of the same thing.
    pub(super) fn disputes_a_value_of(&self, other: &Self) -> bool {
        let disputes = |ours: &(String, String)| {
            !other.values.contains(ours) && other.values.iter().any(|theirs| theirs.1 == ours.1)
        };
        self.values.iter().any(disputes)
    }

    pub(super) fn has_other_values_than(&self, other: &Self) -> bool {
        !self.values.is_empty() && !other.values.is_empty() && self.values != other.values
    }

    /// Whether both go on alike after their first content word: "X listens on …".
    pub(super) fn has_frame_of(&self, other: &Self) -> bool {
        let Some(second) = self.sequence.get(1) else { return false };
        other.sequence.iter().skip(1).take(2).any(|term| term == second)
    }

    /// Whether `other` has the words around `term` but something else in its place, as "desktop
    /// releases are signed" does for "Android releases are signed".
    pub(super) fn is_contrasted(&self, term: Term, other: &Self) -> bool {
        self.sequence.windows(3).any(|ours| {
            let Some(slot) = ours.iter().position(|word| *word == term) else { return false };
            other.sequence.windows(3).any(|theirs| {
                (0..3).all(|i| (ours[i] == theirs[i]) != (i == slot))
                    && !self.terms.contains(&theirs[slot])
            })
        })
    }
}

/// The words of the memory's title and tags.
pub(super) fn headings(chunk: &Candidate<'_>) -> impl Iterator<Item = String> {
    let text = &chunk.memory.text;
    text.title.iter().chain(&text.tags).flat_map(|heading| lower_words(heading))
}

/// The unit is what follows the number: `ms` in `500ms`, `day` in `14-day` and `45 days`, `%`.
fn values(passage: &str) -> Vec<(String, String)> {
    let words: Vec<_> = words(passage).map(|word| word.text.to_lowercase()).collect();
    let value = |(index, word): (usize, &String)| {
        let is_spelled = is_among(word, NUMBERS);
        let digits = word.strip_prefix('v').unwrap_or(word);
        if !is_spelled && !digits.starts_with(char::is_numeric) {
            return None;
        }
        let suffix =
            if is_spelled { "" } else { digits.trim_start_matches(|c: char| !c.is_alphabetic()) };
        let next =
            words.get(index + 1).filter(|next| !matches!(next.as_str(), "." | "," | ";" | ")"));
        let unit = match (suffix, next) {
            ("", _) if digits.contains(['.', ':', '-']) => digits.replace(char::is_numeric, ""),
            ("", Some(next)) => stem(next).into_owned(),
            (suffix, _) => stem(suffix).into_owned(),
        };
        Some((word.clone(), unit))
    };
    words.iter().enumerate().filter_map(value).collect()
}

/// Whether a query asks about the past, as "what did we originally use" does. A word that the
/// passage has too, as in "the original images", is part of the subject.
pub(super) fn looks_back(words: &[String], passage: &Wording) -> bool {
    let is_cue = |word: &String| !passage.words.contains(word);
    let is_before_a_change =
        words.iter().position(|word| word == "before" && is_cue(word)).is_some_and(|before| {
            let mut after = words[before + 1..].iter().take(3).peekable();
            after.peek().is_none()
                || after.any(|word| is_among(word, CHANGES) || is_among(word, CHANGE_NOUNS))
        });
    let is_past_habit = (words.windows(2).any(|pair| pair == ["use", "to"])
        && words.iter().any(|word| word == "did"))
        || words
            .windows(3)
            .any(|words| words[1..] == ["used", "to"] && is_among(&words[0], PRONOUNS));
    is_before_a_change
        || is_past_habit
        || words.iter().any(|word| is_among(word, LOOKING_BACK) && is_cue(word))
}
