//! What could be said of a memory that its writer did not say.

use std::collections::HashSet;

use lorekeep_search::{names, suggest, tag_candidates};
use lorekeep_store::Record;
use lorekeep_types::{Result, Suggested};

use crate::domain::beliefs::Sight;

const MOST_TAGS: usize = 5;

/// The LLM's, if it has read the memory. Else by rules, with tags that are in use before new ones.
pub(super) fn suggested(sight: Sight<'_>, record: &Record) -> Result<Suggested> {
    let memory = &record.memory;
    let mut suggested = match sight.reader.reading(record.key)? {
        Some(reading) => reading,
        None => {
            let mut tags =
                sight.reader.tags_among(tag_candidates(&memory.text.content), sight.projects)?;
            tags.extend(
                names(memory)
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
    suggested.tags.truncate(MOST_TAGS);
    Ok(suggested)
}
