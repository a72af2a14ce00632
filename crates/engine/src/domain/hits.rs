//! Presents memories as hits.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::window;
use lorekeep_store::{Reader, Record};
use lorekeep_types::{Hit, Kind, MemoryId, Result, details};

use super::view::View;

pub(crate) const OPENING_BYTES: usize = 600;

pub(crate) fn with_excerpt(record: &Record, span: Range<usize>, now: Timestamp) -> Hit {
    let Record { memory, asserted_at, .. } = record;
    let content = &memory.text.content;
    let excerpt = content.get(span).unwrap_or_default().trim();
    let mut details = memory.text.details.clone();
    let is_in_the_text = matches!(memory.kind, Kind::Fact | Kind::Preference | Kind::Reflection);
    details
        .retain(|name, _| !is_in_the_text && !matches!(name.as_str(), "system_prompt" | "tools"));
    details::lapse(&mut details, now);
    Hit {
        id: memory.id.clone(),
        score: 0.0,
        at: memory.at,
        repeated_at: Some(*asserted_at).filter(|repeated| *repeated > memory.at),
        excerpt: excerpt.to_owned(),
        partial: excerpt.len() < content.trim().len(),
        focus: 0,
        weak: false,
        outdated_by: None,
        superseded: false,
        via: None,
        signals: Vec::new(),
        kind: memory.kind,
        version: memory.version,
        project: memory.project.clone(),
        path: memory.text.path.clone(),
        title: memory.text.title.clone(),
        author: memory.text.author.clone(),
        tags: memory.text.tags.clone(),
        details,
        pinned: memory.pinned,
    }
}

pub(crate) fn opening_of(record: &Record, bytes: usize, now: Timestamp) -> Hit {
    with_excerpt(record, opening(&record.memory.text.content, bytes), now)
}

pub(crate) fn opening_text(content: &str, bytes: usize) -> String {
    content[opening(content, bytes)].to_owned()
}

fn opening(content: &str, bytes: usize) -> Range<usize> {
    let start = content.len() - content.trim_start().len();
    start..start + window(&content[start..], 0, bytes).end
}

/// Shows the start of each memory, and marks it if a memory in view supersedes it.
pub(crate) fn openings(view: View<'_>, records: &[Record]) -> Result<Vec<Hit>> {
    let View { reader, projects, now } = view;
    let keys: Vec<_> = records.iter().map(|record| record.key).collect();
    let pairs = reader.supersessions(Some(&keys), projects, now)?;
    let successors = successor_ids(reader, &pairs, |_| None)?;
    let hit = |record: &Record| {
        let outdated_by = successors.get(&record.key).cloned();
        let superseded = outdated_by.is_some();
        Hit { superseded, outdated_by, ..opening_of(record, OPENING_BYTES, now) }
    };
    Ok(records.iter().map(hit).collect())
}

/// Maps each superseded memory in `pairs` to the id of its last successor. Only the successors that
/// are not `loaded` already are read.
pub(crate) fn successor_ids<'a>(
    reader: &Reader<'_>,
    pairs: &[(MemoryKey, MemoryKey)],
    loaded: impl Fn(MemoryKey) -> Option<&'a Record>,
) -> Result<HashMap<MemoryKey, MemoryId>> {
    let last: HashMap<_, _> = pairs.iter().copied().collect();
    let read = reader.memories(last.values().copied().filter(|new| loaded(*new).is_none()))?;
    let record = |new| loaded(new).or_else(|| read.iter().find(|record| record.key == new));
    let id = |new| record(new).map(|record| record.memory.id.clone());
    Ok(last.into_iter().filter_map(|(old, new)| Some((old, id(new)?))).collect())
}
