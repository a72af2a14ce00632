//! The sentences of a text's prose.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A longer line is no prose, and finding its sentences could take very long.
const MAX_LINE_BYTES: usize = 4000;

/// Leaves out code blocks, headings, quotations and tables.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut is_in_code = false;
    let lines = text.lines().filter_map(move |line| {
        let start = line.trim_start();
        let is_fence = start.starts_with("```") || start.starts_with("~~~");
        is_in_code ^= is_fence;
        let is_prose = !is_in_code && !is_fence && !start.starts_with(['#', '>', '|']);
        (is_prose && line.len() <= MAX_LINE_BYTES).then(|| without_marker(start))
    });
    let sentences = lines.flat_map(str::split_sentence_bounds).map(str::trim);
    sentences.filter(|sentence| !sentence.is_empty()).map(|sentence| {
        let start = sentence.as_ptr().addr() - text.as_ptr().addr();
        start..start + sentence.len()
    })
}

/// Strips the bullet or number from an item of a list.
fn without_marker(line: &str) -> &str {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* "] };
    markers.iter().find_map(|marker| unnumbered.strip_prefix(marker)).unwrap_or(line)
}
