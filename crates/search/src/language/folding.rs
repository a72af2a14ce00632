//! The one spelling by which words are compared.

use unicode_normalization::UnicodeNormalization;

/// Lowers the case and drops accents. Marks that change the word itself, as in Thai, Devanagari and
/// Japanese, stay.
pub fn fold(word: &str) -> String {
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
