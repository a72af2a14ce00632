//! Presents a memory as a hit.

use std::ops::Range;

use lorekeep_search::window;
use lorekeep_store::Record;
use lorekeep_types::Hit;

const OPENING_BYTES: usize = 600;

pub(super) fn showing(Record { memory, asserted_at, .. }: &Record, span: Range<usize>) -> Hit {
    let content = &memory.text.content;
    let excerpt = content.get(span).unwrap_or_default().trim();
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
        signals: Vec::new(),
        kind: memory.kind,
        project: memory.project.clone(),
        title: memory.text.title.clone(),
        author: memory.text.author.clone(),
        tags: memory.text.tags.clone(),
        pinned: memory.pinned,
    }
}

pub(super) fn opening_of(record: &Record) -> Hit {
    let content = &record.memory.text.content;
    let start = content.len() - content.trim_start().len();
    showing(record, start..start + window(&content[start..], 0, OPENING_BYTES).end)
}
