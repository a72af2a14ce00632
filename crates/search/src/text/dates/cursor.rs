//! A position among the words of a text, and the phrases that start or end there.

use crate::language::{DateWords, Words, is_among};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) language: &'static DateWords,
    pub(super) before: &'a [String],
    pub(super) rest: &'a [String],
}

impl<'a> Cursor<'a> {
    /// The word this far ahead, which is empty past the end of the text.
    pub(super) fn word(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", String::as_str)
    }

    /// The earlier words from the nearest back, without the `skipped` ones.
    pub(super) fn earlier(&self, skipped: Words) -> impl Iterator<Item = &'a str> + Clone {
        self.before.iter().rev().map(String::as_str).filter(move |word| !is_among(word, skipped))
    }

    /// The meaning and the length of the first phrase that starts this far ahead.
    pub(super) fn phrase<T: Copy>(
        &self,
        ahead: usize,
        phrases: &[(&str, T)],
    ) -> Option<(T, usize)> {
        phrases.iter().find_map(|(phrase, meaning)| {
            let step =
                |length, forms| is_a_form(self.word(ahead + length), forms).then_some(length + 1);
            Some((*meaning, phrase.split(' ').try_fold(0, step)?))
        })
    }
}

/// The meaning of the first phrase that ends with these words, which come last word first.
pub(super) fn phrase_ending<'a, T: Copy>(
    words: impl Iterator<Item = &'a str> + Clone,
    phrases: &[(&str, T)],
) -> Option<T> {
    phrases.iter().find_map(|(phrase, meaning)| {
        let mut words = words.clone();
        let is_next = |forms| words.next().is_some_and(|word| is_a_form(word, forms));
        phrase.rsplit(' ').all(is_next).then_some(*meaning)
    })
}

pub(super) fn is_a_form(word: &str, forms: &str) -> bool {
    forms.as_bytes().split(|byte| *byte == b'/').any(|form| form == word.as_bytes())
}

/// The word's position in the list, from zero.
pub(super) fn position(word: &str, list: Words) -> Option<usize> {
    list.split_ascii_whitespace().position(|forms| is_a_form(word, forms))
}
