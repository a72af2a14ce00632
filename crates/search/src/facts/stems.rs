//! Compares texts by the stems of the words that carry their meaning.

use std::ops::Range;

use lorekeep_types::Claim;

use crate::language::english::statements::FAMILIES;
use crate::language::{is_among, is_stop_word};
use crate::text::{lower_words, sentences, stem};

/// The stems of the words that carry meaning, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ContentStems(pub(super) Vec<String>);

impl ContentStems {
    pub fn of(text: &str) -> Self {
        Self::from_words(lower_words(text))
    }

    fn from_words(words: impl Iterator<Item = String>) -> Self {
        let words = words.filter(|word| !is_stop_word(word));
        Self(words.map(|word| stem(&word).into_owned()).collect())
    }

    /// "I" and "my" stand for the user.
    pub fn of_question(text: &str) -> Self {
        let named =
            |word: String| if is_among(&word, "i me my") { Claim::USER.to_owned() } else { word };
        Self::from_words(lower_words(text).map(named))
    }

    /// Replaces each stem by the first of its family.
    pub fn merge_synonyms(mut self) -> Self {
        for stem in &mut self.0 {
            let family = FAMILIES.iter().find(|family| is_among(stem, family));
            if let Some((first, _)) = family.and_then(|family| family.split_once(' ')) {
                first.clone_into(stem);
            }
        }
        self
    }

    /// Returns the share of its stems that the other has too, or 0 if it has none.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.0.iter().filter(|stem| other.0.contains(stem)).count() as f32
            / self.0.len().max(1) as f32
    }

    pub fn has_numbers_beyond(&self, other: &Self) -> bool {
        self.0.iter().any(|stem| stem.contains(char::is_numeric) && !other.0.contains(stem))
    }
}

/// Finds the first sentence with the most of these words, if any has one.
pub fn sentence_with(text: &str, words: &str) -> Option<Range<usize>> {
    let wanted = ContentStems::of(words);
    let shares =
        sentences(text).map(|span| (wanted.share_in(&ContentStems::of(&text[span.clone()])), span));
    let best = shares.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(share, _)| *share > 0.0).map(|(_, span)| span)
}
