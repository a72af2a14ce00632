//! Presents memories as hits.

use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::text::window;
use lorekeep_store::Record;
use lorekeep_types::details::Progress;
use lorekeep_types::{Hit, Kind, Memory, Result, details};

use super::replacements::Marks;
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
        overdue: details::due(&details).is_some_and(|due| due < now)
            && details::progress(&details).map(Progress::broadly) == Some(Progress::Open),
        weak: false,
        margin: 0.0,
        outdated_by: None,
        superseded: false,
        seen: false,
        code: None,
        via: None,
        signals: Vec::new(),
        kind: memory.kind,
        version: memory.version,
        project: memory.project.clone(),
        path: memory.text.path.clone(),
        title: memory.text.title.clone(),
        author: memory.text.author.clone(),
        user: None,
        audience: memory.audience,
        tags: memory.text.tags.clone(),
        details,
        pinned: memory.pinned,
    }
}

/// Returns who saved the memory, unless that was the caller, who goes by the name `own`.
pub(crate) fn other_user(memory: &Memory, own: Option<&str>) -> Option<String> {
    memory
        .created_by
        .user
        .clone()
        .filter(|user| memory.audience.is_shared() && Some(user.as_str()) != own)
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

/// Shows the start of each memory, and marks it if a memory in view replaces it.
pub(crate) fn openings(view: View<'_>, records: &[Record]) -> Result<Vec<Hit>> {
    openings_of(view, records, OPENING_BYTES)
}

pub(crate) fn openings_of(view: View<'_>, records: &[Record], bytes: usize) -> Result<Vec<Hit>> {
    let keys: Vec<_> = records.iter().map(|record| record.key).collect();
    let marks = Marks::read(view.reader, &view.replacements(&keys)?, |_| None)?;
    let hit = |record: &Record| Hit {
        user: other_user(&record.memory, view.user),
        ..marks.apply(record.key, opening_of(record, bytes, view.now))
    };
    Ok(records.iter().map(hit).collect())
}
