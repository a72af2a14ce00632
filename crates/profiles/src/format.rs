//! Shows our ids and texts as the other products would.

use lorekeep_types::{Memory, former};

/// Returns the UUID that a memory had before it was imported, or else our id in that shape.
pub(crate) fn uuid(memory: &Memory) -> String {
    let old = former_id(memory).filter(|id| id.len() == 36 && id.matches('-').count() == 4);
    old.map_or_else(|| former::as_uuid(memory.id.as_str()), str::to_owned)
}

pub(crate) fn former_id(memory: &Memory) -> Option<&str> {
    memory.text.metadata.get(former::ID)?.as_str()
}

pub(crate) fn first_chars(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(end, _)| end)]
}

/// Later lines are indented, so that none can pass for another hit or for the server's words.
pub(crate) fn inline(text: &str) -> String {
    lorekeep_server::text::indented(text).trim_start().replace('\n', "\n  ")
}
