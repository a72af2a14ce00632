//! Chooses the part of a passage to show when all of it does not fit.

use std::ops::Range;

/// A longer word is cut, since dropping it whole would leave too little.
const MAX_WORD_BYTES: usize = 60;

/// Picks at most `bytes` of `text` around `focus`, cut between words where there are any.
pub fn window(text: &str, focus: usize, bytes: usize) -> Range<usize> {
    let focus = text.floor_char_boundary(focus);
    let mut start = text
        .ceil_char_boundary(focus.saturating_sub(bytes / 3).min(text.len().saturating_sub(bytes)));
    let mut end = text.floor_char_boundary(start + bytes);
    if start > 0 {
        start += text[start..focus.min(end)].find(' ').map_or(0, |space| space + 1);
    }
    if end < text.len() && focus < end {
        let space = text[focus..end].rfind(char::is_whitespace).map(|space| focus + space);
        end = space.filter(|space| end - space <= MAX_WORD_BYTES).unwrap_or(end);
    }
    start..end
}
