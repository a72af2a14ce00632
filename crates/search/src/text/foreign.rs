//! Tells whether a text calls for a model that reads other languages than English.

use crate::language::{Detected, Lexicon, StopWordCounts};

const MIN_LETTERS: usize = 4;
/// With this many words, a sentence can be judged by them alone, in a language that no library knows.
const SENTENCE_WORDS: usize = 5;

/// `unknown_share` says how many of the given words an English model lacks, from 0 to 1. Names are left out,
/// since English text has foreign ones.
pub fn is_foreign(text: &str, unknown_share: impl FnOnce(&[&str]) -> f32) -> bool {
    let (detected, sample) = (Detected::of(text), Detected::sample(text));
    if detected.is_foreign && Detected::in_another_script(sample).is_some() {
        return true;
    }
    let words = sample.split_whitespace().map(|word| word.trim_end_matches(['.', '?', '!']));
    let words = Vec::from_iter(words.filter(|word| {
        word.chars().count() >= MIN_LETTERS && word.chars().all(char::is_lowercase)
    }));
    if detected.is_foreign {
        return !words.is_empty() && unknown_share(&words) >= 0.5;
    }
    words.len() >= SENTENCE_WORDS
        && sample.starts_with(char::is_uppercase)
        && StopWordCounts::of(sample).get(Lexicon::ENGLISH) <= 1
        && unknown_share(&words) >= 0.8
}
