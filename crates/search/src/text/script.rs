//! What differs between writing systems: stemming, and whether words are spaced.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use whatlang::Script;

use crate::language::{Lexicon, fold};

const MAX_STEMMED_BYTES: usize = 64;

/// These scripts have no spaces between their words. Korean has spaces, but glues its particles to
/// the word before.
pub(crate) fn is_unspaced(c: char) -> bool {
    is_han(c)
        || matches!(c,
            '\u{0E00}'..='\u{0EFF}' // Thai, Lao
            | '\u{1000}'..='\u{109F}' // Myanmar
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{3040}'..='\u{30FF}' | '\u{FF66}'..='\u{FF9F}' // kana
            | '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7AF}' // Hangul
        )
}

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3005}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

pub(crate) fn is_mark(c: char) -> bool {
    let selects_emoji_style = matches!(c, '\u{FE00}'..='\u{FE0F}');
    !c.is_ascii() && !selects_emoji_style && is_combining_mark(c)
}

/// Gives a word the same stem in a query as in any text, so it goes by the word alone. Latin letters are taken
/// for English, and a text in another such language is indexed by its own stems too.
pub(crate) fn stem(folded: &str) -> Cow<'_, str> {
    let script =
        if folded.is_ascii() { Some(Script::Latin) } else { whatlang::detect_script(folded) };
    let algorithm = match script {
        _ if folded.len() > MAX_STEMMED_BYTES => None,
        // A code such as `2fa` has no endings.
        Some(Script::Latin) if folded.starts_with(char::is_alphabetic) => Some(Algorithm::English),
        Some(Script::Cyrillic) => Some(Algorithm::Russian),
        Some(Script::Arabic) => Some(Algorithm::Arabic),
        Some(Script::Greek) => Some(Algorithm::Greek),
        Some(Script::Tamil) => Some(Algorithm::Tamil),
        _ => None,
    };
    algorithm.map_or(folded.into(), |algorithm| Stemmer::create(algorithm).stem(folded))
}

/// The stemmers go by accents, so the word is folded afterwards.
pub(crate) fn stem_in(lexicon: Lexicon, word: &str) -> Option<String> {
    let algorithm = lexicon
        .stemmer()
        .filter(|_| word.len() <= MAX_STEMMED_BYTES && !word.contains(char::is_numeric))?;
    Some(fold(&Stemmer::create(algorithm).stem(&String::from_iter(word.to_lowercase().nfc()))))
}
