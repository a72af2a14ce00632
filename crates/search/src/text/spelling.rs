//! Other spellings of a query's words. Each is only a guess, to be kept if some memory has it, so
//! no vocabulary needs to be stored.

use std::collections::HashMap;
use std::ops::Range;

use super::analyser::{Term, word_term};
use super::words::{Class, proper_names, words};
use crate::language::is_stop_word;

/// A shorter word is one slip away from too many others.
const MIN_LETTERS: usize = 4;
const MIN_NAME_LETTERS: usize = 8;
const MAX_LETTERS: usize = 24;
const MAX_TYPOS: usize = 8;

#[derive(Debug, Clone)]
pub struct Typo {
    pub span: Range<usize>,
    word: String,
}

/// The words of `text` that no memory has.
pub fn possible_typos(text: &str, frequencies: &HashMap<Term, u64>) -> Vec<Typo> {
    let plain = words(text).filter(|word| {
        word.class == Class::Word
            && (MIN_LETTERS..=MAX_LETTERS).contains(&word.text.len())
            // An acronym or an identifier is meant as written.
            && word.text.bytes().skip(1).all(|b| b.is_ascii_lowercase())
            && word.text.starts_with(|c: char| c.is_ascii_alphabetic())
    });
    // Marja is not a slip for Maria.
    let short_names: Vec<_> =
        proper_names(text).filter(|name| name.len() < MIN_NAME_LETTERS).collect();
    let plain = plain.filter(|word| !short_names.contains(&word.text.to_ascii_lowercase()));
    let typos = plain.map(|word| Typo { span: word.span(), word: word.text.to_ascii_lowercase() });
    let unknown = typos.filter(|typo| {
        !is_stop_word(&typo.word) && !frequencies.contains_key(&word_term(&typo.word))
    });
    unknown.take(MAX_TYPOS).collect()
}

#[derive(Debug, Clone)]
pub struct Correction {
    pub text: String,
    pub terms: Vec<Term>,
    /// A likelier slip costs less.
    cost: u8,
}

impl Typo {
    /// Lists every spelling that is one slip away, and every way to split the word in two.
    pub fn corrections(&self) -> Vec<Correction> {
        let word = self.word.as_str();
        let mut corrections = Vec::new();
        let mut guess = |cost: u8, text: String| {
            let terms = text.split(' ').map(word_term).collect();
            corrections.push(Correction { text, terms, cost });
        };
        for at in 0..=word.len() {
            let (head, tail) = word.split_at(at);
            // People seldom get the first letter wrong.
            let first = u8::from(at == 0) * 2;
            if tail.len() >= 2 {
                guess(0, format!("{head}{}{}{}", &tail[1..2], &tail[..1], &tail[2..]));
            }
            if !tail.is_empty() && word.len() > MIN_LETTERS {
                guess(1 + first, format!("{head}{}", &tail[1..]));
            }
            for letter in 'a'..='z' {
                guess(1 + first, format!("{head}{letter}{tail}"));
                if !tail.is_empty() && word.len() > MIN_LETTERS {
                    guess(2 + first, format!("{head}{letter}{}", &tail[1..]));
                }
            }
            if head.len().min(tail.len()) >= 3 && !is_stop_word(head) && !is_stop_word(tail) {
                guess(3, format!("{head} {tail}"));
            }
        }
        corrections
    }
}

/// Keeps the spellings that some memory has. The likeliest slip comes first, then the commoner
/// word.
pub fn likely_corrections(
    mut corrections: Vec<Correction>,
    frequencies: &HashMap<Term, u64>,
) -> Vec<Correction> {
    let frequency = |correction: &Correction| {
        correction.terms.iter().map(|term| frequencies.get(term).copied()).min().flatten()
    };
    corrections.retain(|correction| frequency(correction).is_some());
    corrections
        .sort_by_key(|correction| (correction.cost, std::cmp::Reverse(frequency(correction))));
    corrections
}

impl Correction {
    /// Having the term is not enough: the stemmer also maps many non-words to it. The ending may
    /// differ, as "migration" does from "migrations".
    pub fn is_spelled_in(&self, passage: &str) -> bool {
        let start = self.text.trim_end_matches('s');
        passage.to_lowercase().contains(start.strip_suffix(['e', 'y']).unwrap_or(start))
    }
}
