//! Suggests tags and other fields that a memory's writer left out.

use std::collections::HashSet;

use lorekeep_search::facts::{mentioned_names, suggest, tag_candidates};
use lorekeep_store::Record;
use lorekeep_types::{Result, Suggested};

use crate::domain::view::View;

const MAX_TAGS: usize = 5;

/// Uses the LLM's reading if there is one, or else rules that prefer tags already in use.
pub(super) fn suggested(view: View<'_>, record: &Record) -> Result<Suggested> {
    let memory = &record.memory;
    let mut suggested = match view.reader.suggestions(record.key)? {
        Some(reading) => reading,
        None => {
            let mut tags =
                view.reader.tags_among(tag_candidates(&memory.text.content), view.projects)?;
            tags.extend(
                mentioned_names(memory)
                    .iter()
                    .map(|name| name.to_lowercase())
                    .filter(|name| name.chars().all(char::is_alphanumeric)),
            );
            Suggested { tags, ..suggest(memory) }
        }
    };
    let mut known: HashSet<_> =
        memory.text.tags.iter().chain(&suggested.people).map(|name| name.to_lowercase()).collect();
    suggested.tags.retain(|tag| known.insert(tag.clone()));
    suggested.tags.truncate(MAX_TAGS);
    Ok(suggested)
}
