//! Presents memories as hits.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::{MemoryKey, window};
use lorekeep_store::{ProjectKey, Reader, Record};
use lorekeep_types::{Hit, Kind, Result, details};

pub(crate) const OPENING_BYTES: usize = 600;

pub(crate) fn showing(record: &Record, span: Range<usize>, now: Timestamp) -> Hit {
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
    showing(record, opening(&record.memory.text.content, bytes), now)
}

pub(crate) fn opening(content: &str, bytes: usize) -> Range<usize> {
    let start = content.len() - content.trim_start().len();
    start..start + window(&content[start..], 0, bytes).end
}

/// The openings of these memories, marked where one in `projects` supersedes them.
pub(crate) fn openings(
    reader: &Reader<'_>,
    records: &[Record],
    projects: Option<&[ProjectKey]>,
    now: Timestamp,
) -> Result<Vec<Hit>> {
    let mut hits: Vec<_> =
        records.iter().map(|record| opening_of(record, OPENING_BYTES, now)).collect();
    let keys: Vec<_> = records.iter().map(|record| record.key).collect();
    mark_superseded(reader, &mut hits, &keys, &reader.supersessions(Some(&keys), projects, now)?)?;
    Ok(hits)
}

/// `keys` has the memory of each hit, and `pairs` is of a memory and its successor.
pub(crate) fn mark_superseded(
    reader: &Reader<'_>,
    hits: &mut [Hit],
    keys: &[MemoryKey],
    pairs: &[(MemoryKey, MemoryKey)],
) -> Result<()> {
    let successors: HashMap<_, _> =
        pairs.iter().copied().filter(|(old, _)| keys.contains(old)).collect();
    let records = reader.memories(successors.values().copied())?;
    for (hit, key) in hits.iter_mut().zip(keys) {
        if let Some(successor) =
            records.iter().find(|record| successors.get(key) == Some(&record.key))
        {
            (hit.outdated_by, hit.superseded) = (Some(successor.memory.id.clone()), true);
        }
    }
    Ok(())
}
