//! The words of each language that Lorekeep reads.
//!
//! A language is one [`Language`] value, listed in [`LANGUAGES`]. Dates, the cues of a query and
//! filler are read in every listed language. A word's stemmer and stop words are those of the first
//! language that is written in its letters, so that it gets the same term in a query as in any text.

mod definition;
pub(crate) mod english;

pub(crate) use definition::{Cues, Part, Relative, Words, is_among};
pub use definition::{DateWords, Language};

pub static LANGUAGES: &[&Language] = &[&english::ENGLISH];

pub(crate) fn of_word(folded: &str) -> Option<&'static Language> {
    let first = folded.chars().next()?;
    LANGUAGES.iter().copied().find(|language| language.letters.contains(&first))
}

pub(crate) fn is_stop_word(folded: &str) -> bool {
    of_word(folded).is_some_and(|language| language.stop_words.contains(folded))
}

/// The words of one kind of cue, in all languages.
pub(crate) fn cues(kind: fn(&Cues) -> Words) -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(move |language| kind(&language.cues).split_whitespace())
}
