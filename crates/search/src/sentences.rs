//! The sentences of a text's prose, and the words of each as they were written.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::statements::Telling;

/// A longer line is no prose, and finding its sentences could take very long.
const LONGEST_LINE: usize = 4000;

/// Leaves out code blocks, headings, quotations and tables.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut is_in_code = false;
    let lines = text.lines().filter_map(move |line| {
        let start = line.trim_start();
        let is_fence = start.starts_with("```") || start.starts_with("~~~");
        is_in_code ^= is_fence;
        let is_prose = !is_in_code && !is_fence && !start.starts_with(['#', '>', '|']);
        (is_prose && line.len() <= LONGEST_LINE).then(|| without_marker(start))
    });
    let sentences = lines.flat_map(str::split_sentence_bounds).map(str::trim);
    sentences.filter(|sentence| !sentence.is_empty()).map(|sentence| {
        let start = sentence.as_ptr().addr() - text.as_ptr().addr();
        start..start + sentence.len()
    })
}

/// Of an item in a list.
fn without_marker(line: &str) -> &str {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* "] };
    markers.iter().find_map(|marker| unnumbered.strip_prefix(marker)).unwrap_or(line)
}

/// The first of the sentences that have the most of these words, if any has one.
pub fn sentence_with(text: &str, words: &str) -> Option<Range<usize>> {
    let wanted = Telling::of(words);
    let shares =
        sentences(text).map(|span| (wanted.share_in(&Telling::of(&text[span.clone()])), span));
    let best = shares.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(share, _)| *share > 0.0).map(|(_, span)| span)
}

/// What stands between spaces, with a stretch of code in backticks as one.
#[derive(Debug, Clone)]
pub(crate) struct Piece<'a> {
    /// Without the punctuation that follows it.
    pub(crate) text: &'a str,
    pub(crate) lower: String,
    pub(crate) punctuation: &'a str,
}

impl<'a> Piece<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, lower: text.to_lowercase().replace('’', "'"), punctuation: "" }
    }

    /// `list` has spaces between its words.
    pub(crate) fn is(&self, list: &str) -> bool {
        is_among(&self.lower, list)
    }

    pub(crate) fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    /// Code, a number, or a word with a capital or a joint inside it.
    pub(crate) fn is_technical(&self) -> bool {
        self.text.contains(|c: char| c.is_numeric() || matches!(c, '`' | '_' | '/' | '.'))
            || self.text.chars().skip(1).any(char::is_uppercase)
    }
}

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}

pub(crate) fn pieces(sentence: &str) -> Vec<Piece<'_>> {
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

/// As they were written, but for the punctuation after the last.
pub(crate) fn joined(pieces: &[Piece<'_>]) -> String {
    let Some((last, others)) = pieces.split_last() else { return String::new() };
    others
        .iter()
        .flat_map(|piece| [piece.text, piece.punctuation, " "])
        .chain([last.text])
        .collect()
}
