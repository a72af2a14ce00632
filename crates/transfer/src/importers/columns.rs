//! Gives a memory the fields that a table's columns or a note's properties name.

use jiff::Timestamp;
use lorekeep_types::requests::{Remember, Request};
use lorekeep_types::{Audience, Choice, Kind, path, quoted};
use serde_json::{Value, json};

use crate::batch::{Draft, ImportBatch};
use crate::input::rows::Row;
use crate::input::times::{self, DateOrder};
use crate::private::without_private;

/// The names of each column, the likeliest first.
pub(super) const AT: [&str; 8] =
    ["at", "date", "created_at", "createdat", "created", "timestamp", "datetime", "time"];
pub(super) const EXPIRES: [&str; 3] = ["expires", "expires_at", "expiresat"];

#[derive(Clone, Copy)]
pub(super) struct Dates {
    pub(super) order: Option<DateOrder>,
    /// A spreadsheet may have written a date as its number of days.
    pub(super) has_serials: bool,
}

pub(super) fn take(row: &mut Row, names: &[&str]) -> Option<String> {
    let (name, text) = names.iter().find_map(|name| Some((name, row.text(name)?)))?;
    row.0.shift_remove(*name);
    Some(text)
}

fn take_time(
    batch: &mut ImportBatch,
    row: &mut Row,
    names: &[&str],
    dates: Dates,
) -> Option<Timestamp> {
    for name in names {
        let Some(text) = row.text(name) else { continue };
        // A number under `time` is more likely a duration.
        let serial = || times::serial(&text).filter(|_| dates.has_serials && *name != "time");
        match times::parse(&text, dates.order).or_else(|why| serial().ok_or(why)) {
            Ok(time) => {
                row.0.shift_remove(*name);
                return Some(time);
            }
            Err(why) => batch
                .remark(format!("its {name} stays in the metadata, since {} {why}", quoted(&text))),
        }
    }
    None
}

/// Reads `0.9`, `0,9` and `90%`.
fn share(text: &str) -> Option<f64> {
    let (number, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().replace(',', ".").parse::<f64>().ok()? / whole;
    (0.0..=1.0).contains(&share).then_some(share)
}

/// What is not one of a memory's fields, or cannot be read as one, is kept in its metadata.
pub(super) fn with_fields(
    batch: &mut ImportBatch,
    mut draft: Draft,
    mut row: Row,
    dates: Dates,
) -> Draft {
    draft.set_times(take_time(batch, &mut row, &AT, dates), None);
    let memory = &mut draft.memory;
    memory.expires = take_time(batch, &mut row, &EXPIRES, dates);
    memory.pinned = row.flag("pinned");
    let tags = [row.list("tags"), row.list("tag")].concat();
    memory.text.tags = tags.iter().map(|tag| tag.trim_start_matches('#').to_owned()).collect();
    (memory.text.keywords, memory.text.about) =
        ([row.list("keywords"), row.list("aliases")].concat(), row.list("about"));
    row.0.retain(|name, _| {
        !["pinned", "tags", "tag", "keywords", "aliases", "about"].contains(&name.as_str())
    });
    // Cues that a save would refuse stay in the metadata.
    let cues = Some(row.json("cues")).filter(Value::is_array).or(row.text("cues").map(Value::from));
    let cues = Remember::parse(json!({"content": "cues", "cues": cues})).ok();
    if let Some(cues) = cues.and_then(|save| save.fields.cues) {
        memory.text.cues = cues.iter().map(|cue| without_private(cue).into_owned()).collect();
        row.0.shift_remove("cues");
    }
    // Any other value says whom a document is written for, and stays in the metadata.
    if row.text("audience").as_deref().and_then(Audience::from_name) == Some(Audience::Private) {
        draft.hints.is_private = true;
        row.0.shift_remove("audience");
    }
    let kind_in = |name| Some((name, Kind::from_name(row.text(name)?.trim())?));
    if let Some((name, kind)) = kind_in("kind").or_else(|| kind_in("type")) {
        memory.kind = kind;
        row.0.shift_remove(name);
    }
    if let Some(written) = row.text("importance") {
        match share(&written) {
            Some(importance) => {
                memory.importance = importance;
                row.0.shift_remove("importance");
            }
            None => batch.remark(format!(
                "its importance stays in the metadata, since {} is not from 0 to 1 or a percentage",
                quoted(&written)
            )),
        }
    }
    let text = &mut memory.text;
    text.title = take(&mut row, &["title", "subject"])
        .map(|title| title.trim().to_owned())
        .or(text.title.take());
    text.source = take(&mut row, &["source"]).or(text.source.take());
    (text.author, text.thread) = (take(&mut row, &["author"]), take(&mut row, &["thread"]));
    text.path = take(&mut row, &["path"]).as_deref().map(path::normal).or(text.path.take());
    for (name, object) in [("metadata", &mut text.metadata), ("details", &mut text.details)] {
        if row.json(name).is_object()
            && (name == "metadata" || memory.kind != Kind::Fact || row.inner(name).has("predicate"))
        {
            object.extend(row.inner(name).0);
            row.0.shift_remove(name);
        }
    }
    // A vault's `project` is often a list, or a link to a note.
    let is_a_name = row.0.get("project").is_some_and(|own| {
        !own.is_array()
            && !own.is_object()
            && own.as_str().is_none_or(|name| !name.starts_with("[[") && !name.starts_with("{{"))
    });
    if is_a_name && let Some(project) = take(&mut row, &["project"]) {
        draft.home = batch.projects.named(&project);
    }
    let filled = row.0.iter().filter(|(name, _)| row.text(name).is_some());
    text.metadata.extend(filled.map(|(name, value)| (name.clone(), value.clone())));
    draft
}
