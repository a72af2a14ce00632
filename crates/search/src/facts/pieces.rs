//! The words of a sentence as they were written, with their case and punctuation.

use crate::language::is_among;

/// A piece is what stands between spaces. A stretch of code in backticks is one piece.
#[derive(Debug, Clone)]
pub(super) struct Piece<'a> {
    /// The text leaves out the punctuation that follows it.
    pub(super) text: &'a str,
    pub(super) lower: String,
    pub(super) punctuation: &'a str,
}

impl<'a> Piece<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, lower: text.to_lowercase().replace('’', "'"), punctuation: "" }
    }

    pub(super) fn is(&self, list: &str) -> bool {
        is_among(&self.lower, list)
    }

    pub(super) fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    /// Code, numbers, and words with a capital or a joint inside them are technical.
    pub(super) fn is_technical(&self) -> bool {
        self.text.contains(|c: char| c.is_numeric() || matches!(c, '`' | '_' | '/' | '.'))
            || self.text.chars().skip(1).any(char::is_uppercase)
    }
}

pub(super) fn pieces(sentence: &str) -> Vec<Piece<'_>> {
    let mut is_in_code = false;
    let parts = sentence.split(|c: char| {
        is_in_code ^= c == '`';
        c.is_whitespace() && !is_in_code
    });
    let mut pieces = Vec::<Piece<'_>>::new();
    for part in parts.filter(|part| !part.is_empty()) {
        let text = part.trim_end_matches([',', '.', ';', ':', '!', '?', '…', '-', '–', '—']);
        if !text.is_empty() {
            pieces.push(Piece { punctuation: &part[text.len()..], ..Piece::new(text) });
        } else if let Some(last) = pieces.last_mut() {
            last.punctuation = part;
        }
    }
    pieces
}

pub(super) fn is_unpunctuated(pieces: &[Piece<'_>]) -> bool {
    pieces.iter().all(|piece| piece.punctuation.is_empty())
}

/// Joins the pieces as they were written, without the punctuation after the last.
pub(super) fn joined(pieces: &[Piece<'_>]) -> String {
    let Some((last, others)) = pieces.split_last() else { return String::new() };
    let others = others.iter().flat_map(|piece| [piece.text, piece.punctuation, " "]);
    others.chain([last.text]).collect()
}
