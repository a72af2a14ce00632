//! Decision records, as adr-tools, MADR and their like write them.

use std::path::Path;

use lorekeep_types::{Kind, limits, path};
use pulldown_cmark::{Event, Parser, Tag};

use super::conversation::shortened;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::file_type::name_of;
use crate::input::rows::Row;
use crate::input::times;

const ACCEPTED: &str = "accepted";
const SUPERSEDED: [&str; 2] = ["superseded", "superceded"];
/// A record whose status starts with one of these is no decision to go by.
const NOT_IN_FORCE: [&str; 4] = ["deprecated", "draft", "proposed", "rejected"];

/// Outside `init`, a record is known by its status, and by a number or a section on the decision.
pub(super) fn is_a_record(file: &Path, fields: &Row, body: &str) -> bool {
    let status = status_of(fields, body).to_lowercase();
    let has_status = [ACCEPTED]
        .iter()
        .chain(&SUPERSEDED)
        .chain(&NOT_IN_FORCE)
        .any(|word| status.starts_with(word));
    let is_named_so = number_in(&name_of(file)).is_some() && !status.starts_with("draft");
    let has_section =
        || ["decision", "decision outcome"].iter().any(|name| field(body, name).is_some());
    has_status && (is_named_so || has_section())
}

/// `fields` is the file's front matter.
pub(super) fn add(
    batch: &mut ImportBatch,
    mut draft: Draft,
    file: &Path,
    fields: &Row,
) -> Result<()> {
    let content = draft.memory.text.content.clone();
    if content.len() > limits::CONTENT_BYTES {
        return batch.add_in_parts(draft);
    }
    let date =
        field(&content, "date").and_then(|date| times::parse(date, batch.options.dates).ok());
    if !draft.is_dated {
        draft.set_times(date, None);
    }
    let status = status_of(fields, &content);
    let starts_with =
        |words: &[&str]| words.iter().any(|word| status.to_lowercase().starts_with(word));
    let successor =
        successor_in(&status).filter(|_| starts_with(&SUPERSEDED) || starts_with(&NOT_IN_FORCE));
    let is_a_decision =
        successor.is_some() || !starts_with(&SUPERSEDED) && !starts_with(&NOT_IN_FORCE);
    let memory = &mut draft.memory;
    memory.kind = if is_a_decision { Kind::Decision } else { Kind::Fact };
    let heading = content.lines().find_map(|line| {
        line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_whitespace))
    });
    memory.text.title =
        heading.map(|heading| shortened(heading.trim())).or(memory.text.title.take());
    let key = |name: &str| file.with_file_name(name).display().to_string();
    let name = name_of(file);
    let own_keys = Vec::from_iter(number_in(&name).into_iter().chain([name]).map(|own| key(&own)));
    let earlier = own_keys.iter().filter_map(|key| batch.superseded_by.remove(key)).flatten();
    memory.supersedes = earlier.take(limits::TAGS).collect();
    let id = batch.add(draft)?;
    if let Some(successor) = successor.map(|own| key(&own)) {
        match batch.names.get(&successor).and_then(|known| known.parse().ok()) {
            Some(known) => batch.supersede(&id, &known),
            None => batch.superseded_by.entry(successor).or_default().push(id.clone()),
        }
    }
    batch.names.extend(own_keys.into_iter().map(|key| (key, id.to_string())));
    Ok(())
}

fn status_of(fields: &Row, content: &str) -> String {
    let written = || {
        let first = field(content, "status")?;
        // A successor is often added below the first status, which stays.
        let below = content.lines().skip_while(|line| !line.contains(first)).skip(1);
        let mut below = below
            .take_while(|line| !line.starts_with('#'))
            .map(|line| line.trim_start_matches(['*', '-', ' ']));
        let names_one = |line: &&str| {
            SUPERSEDED.iter().any(|word| line.to_lowercase().starts_with(&format!("{word} by ")))
        };
        Some(below.find(names_one).unwrap_or(first).to_owned())
    };
    fields.text("status").or_else(written).unwrap_or_default()
}

/// Returns the name of the file that the status links to, or else the number that it gives.
fn successor_in(status: &str) -> Option<String> {
    let linked = Parser::new(status).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(path::file_name(&dest_url).to_owned()),
        _ => None,
    });
    linked
        .or_else(|| number_in(status.to_lowercase().split_once(" by ")?.1.trim_start_matches('[')))
}

/// Reads the 7 of `0007-x.md` or `ADR-7`. A name that starts with a date has none.
fn number_in(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let rest = name.trim_start_matches("adr").trim_start_matches(['-', '_', ' ', '#']);
    let (digits, after) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let is_a_year = !digits.starts_with('0')
        && digits.len() >= 4
        && after.get(1..).is_some_and(|own| own.starts_with(char::is_numeric));
    digits.parse::<u16>().ok().filter(|_| !is_a_year).map(|number| number.to_string())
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
