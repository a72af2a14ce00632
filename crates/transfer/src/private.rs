//! Leaves out what its writer marked with `<private>` tags.

use std::borrow::Cow;

use lorekeep_types::Texts;

const NAME: &str = "private";

enum Tag {
    Opening,
    Closing,
}

/// Tags may be in any case and may nest. One that is never closed takes all that follows it.
pub fn without_private(text: &str) -> Cow<'_, str> {
    // While no span is open, the text from `start` on is kept.
    let (mut kept, mut start, mut depth) = (String::new(), 0, 0_usize);
    for (at, _) in text.match_indices('<') {
        match tag_at(&text[at..]) {
            Some((Tag::Opening, _)) => {
                if depth == 0 {
                    kept += &text[start..at];
                }
                depth += 1;
            }
            Some((Tag::Closing, length)) if depth > 0 => (depth, start) = (depth - 1, at + length),
            _ => {}
        }
    }
    match (depth, start) {
        (0, 0) => text.into(),
        (0, _) => (kept + &text[start..]).into(),
        _ => kept.into(),
    }
}

pub(crate) fn has_private(text: &str) -> bool {
    text.match_indices('<').any(|(at, _)| matches!(tag_at(&text[at..]), Some((Tag::Opening, _))))
}

/// Removes private spans from every text in a value, at any depth.
pub(crate) fn remove_private(texts: &mut impl Texts) {
    texts.each_text(&mut |text| {
        if let Cow::Owned(kept) = without_private(text) {
            *text = kept;
        }
    });
}

/// Returns the tag and its length. `<private key>` is no tag, but `<private why="health">` is.
fn tag_at(text: &str) -> Option<(Tag, usize)> {
    let inside = text.strip_prefix('<')?.trim_start();
    let (tag, inside) = match inside.strip_prefix('/') {
        Some(rest) => (Tag::Closing, rest.trim_start()),
        None => (Tag::Opening, inside),
    };
    let (_, rest) =
        inside.split_at_checked(NAME.len()).filter(|(name, _)| name.eq_ignore_ascii_case(NAME))?;
    let (more, end) = rest.split_at(rest.find(['<', '>'])?);
    let has_attributes = more.starts_with(char::is_whitespace) && more.contains('=');
    let is_a_tag = end.starts_with('>') && (more.trim().is_empty() || has_attributes);
    is_a_tag.then(|| (tag, text.len() - end.len() + 1))
}
