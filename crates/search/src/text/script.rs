//! What differs between writing systems: folding, stemming, and whether words are spaced.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::language;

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

/// Lowers the case and drops accents. Marks that change the word itself, as in Thai, Devanagari and
/// Japanese, stay.
pub(crate) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            // The Russian stemmer needs й.
            '\u{0306}' if folded.ends_with('и') => folded.push(c),
            // Accents, Hebrew points and Arabic vowel marks.
            '\u{0300}'..='\u{036F}' | '\u{0591}'..='\u{05C7}' | '\u{064B}'..='\u{065F}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded.nfc().collect()
}

pub(crate) fn stem(folded: &str) -> Cow<'_, str> {
    const MAX_WORD_BYTES: usize = 64;
    let algorithm = match (language::of_word(folded), folded.chars().next()) {
        _ if folded.len() > MAX_WORD_BYTES => None,
        (Some(language), _) => language.stemmer,
        // These scripts have a stemmer, though no language of ours is written in them.
        (None, Some('\u{0400}'..='\u{04FF}')) => Some(Algorithm::Russian),
        (None, Some('\u{0600}'..='\u{06FF}')) => Some(Algorithm::Arabic),
        (None, _) => None,
    };
    algorithm.map_or(folded.into(), |algorithm| Stemmer::create(algorithm).stem(folded))
}
