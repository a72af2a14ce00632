//! Decision records, as adr-tools, MADR and their like write them.

use lorekeep_types::{Kind, path};
use pulldown_cmark::{Event, Parser, Tag};

use super::conversation::shortened;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::Row;
use crate::input::times;

/// A record whose status starts with one of these is no decision to go by.
const NOT_IN_FORCE: [&str; 6] =
    ["deprecated", "draft", "proposed", "rejected", "superseded", "superceded"];

/// `fields` is the file's front matter. A record is linked to its successor if that is read after it.
pub(super) fn add(
    batch: &mut ImportBatch,
    mut draft: Draft,
    name: &str,
    fields: &Row,
) -> Result<()> {
    let content = draft.memory.text.content.clone();
    let date =
        field(&content, "date").and_then(|date| times::parse(date, batch.options.dates).ok());
    if !draft.is_dated {
        draft.set_times(date, None);
    }
    let status = fields.text("status").or_else(|| Some(field(&content, "status")?.to_owned()));
    let status = status.unwrap_or_default();
    let is_in_force = !NOT_IN_FORCE.iter().any(|word| status.to_lowercase().starts_with(word));
    let memory = &mut draft.memory;
    memory.kind = if is_in_force { Kind::Decision } else { Kind::Fact };
    let heading = content.lines().find_map(|line| {
        line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_whitespace))
    });
    memory.text.title =
        heading.map(|heading| shortened(heading.trim())).or(memory.text.title.take());
    memory.supersedes = batch.superseded_by.remove(name).unwrap_or_default();
    let id = batch.add(draft)?;
    let successor = Parser::new(&status).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(path::file_name(&dest_url).to_owned()),
        _ => None,
    });
    if let Some(successor) = successor.filter(|_| !is_in_force) {
        batch.superseded_by.entry(successor).or_default().push(id);
    }
    Ok(())
}

/// Reads a line like `* **Status:** Accepted`, or the first line under a heading of that name.
fn field<'a>(content: &'a str, name: &str) -> Option<&'a str> {
    let is_markup = |c: char| c.is_whitespace() || "#*-_:".contains(c);
    let mut lines = content.lines().filter(|line| !line.trim_matches(is_markup).is_empty());
    let value = lines.find_map(|line| {
        let (label, value) = line.split_once(':').unwrap_or((line, ""));
        label
            .trim_matches(is_markup)
            .eq_ignore_ascii_case(name)
            .then(|| value.trim_matches(is_markup))
    })?;
    if value.is_empty() { Some(lines.next()?.trim_matches(is_markup)) } else { Some(value) }
}
