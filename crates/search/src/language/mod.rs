//! The words of each language that Lorekeep reads.
//!
//! A language's date words and cues are one [`Language`] value, listed in [`LANGUAGES`]. Stemmers and stop words
//! come from libraries, as a `lexicon`, and `detection` says which a text calls for.

mod chinese;
mod definition;
mod detection;
pub(crate) mod english;
mod folding;
mod french;
mod german;
mod japanese;
mod korean;
mod lexicon;
mod portuguese;
mod russian;
mod spanish;

pub(crate) use definition::{Cues, Part, Relative, Words, is_among};
pub use definition::{DateWords, Language};
pub(crate) use detection::Detected;
pub use folding::fold;
pub(crate) use lexicon::{Lexicon, StopWordCounts};

pub static LANGUAGES: &[&Language] = &[
    &english::ENGLISH,
    &german::GERMAN,
    &spanish::SPANISH,
    &french::FRENCH,
    &portuguese::PORTUGUESE,
    &russian::RUSSIAN,
    &chinese::CHINESE,
    &japanese::JAPANESE,
    &korean::KOREAN,
];

/// This is for the rules that read English.
pub(crate) fn is_stop_word(folded: &str) -> bool {
    Lexicon::ENGLISH.is_stop_word(folded)
}

/// The words of one kind of cue, in all languages.
pub(crate) fn cues(kind: fn(&Cues) -> Words) -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(move |language| kind(&language.cues).split_whitespace())
}
