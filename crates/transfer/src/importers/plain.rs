//! A plain table, as CSV or JSON: a memory in each row.

use lorekeep_types::requests::{Remember, Request};
use lorekeep_types::{Choice, Kind, path, quoted};
use serde_json::{Value, json};

use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::delimited::column_name;
use crate::input::rows::Row;
use crate::input::times::{self, DateOrder};
use crate::private::without_private;

/// The names of each column, the likeliest first.
pub(crate) const CONTENT: [&str; 7] =
    ["content", "text", "memory", "body", "note", "notes", "message"];
const AT: [&str; 8] =
    ["at", "date", "created_at", "createdat", "created", "timestamp", "datetime", "time"];
const EXPIRES: [&str; 3] = ["expires", "expires_at", "expiresat"];

pub(crate) fn no_content() -> String {
    format!("no column holds the text. Name one of them {}", CONTENT.join(", "))
}

/// A row that cannot be read refuses the file, since its owner can put that right.
pub(crate) fn read(rows: Vec<(usize, Row)>, batch: &mut ImportBatch) -> Result<()> {
    let renamed = |row: Row| {
        Row(row.0.into_iter().map(|(name, value)| (column_name(&name), value)).collect())
    };
    let rows: Vec<_> = rows.into_iter().map(|(line, row)| (line, renamed(row))).collect();
    if !rows.iter().any(|(_, row)| CONTENT.iter().any(|name| row.has(name))) {
        return Err(no_content());
    }
    let columns = || AT.iter().chain(&EXPIRES);
    let dates = rows.iter().flat_map(|(_, row)| columns().filter_map(|name| row.text(name)));
    let (order, mut drafts) = (batch.options.dates.or_else(|| times::order_of(dates)), Vec::new());
    for (line, mut row) in rows {
        let Some(content) = take(&mut row, &CONTENT) else {
            batch.skip(&format!("row {line}"), "it has no text");
            continue;
        };
        let draft = Draft { home: batch.home_of_file(), ..batch.draft(content) };
        let draft =
            with_fields(batch, draft, row, order).map_err(|why| format!("row {line}: {why}"))?;
        drafts.push((line, draft));
    }
    batch.formats.insert("a table");
    drafts.into_iter().try_for_each(|(line, draft)| {
        batch.add_in_parts(draft).map_err(|why| format!("row {line}: {why}"))
    })
}

fn take(row: &mut Row, names: &[&str]) -> Option<String> {
    let (name, text) = names.iter().find_map(|name| Some((name, row.text(name)?)))?;
    row.0.shift_remove(*name);
    Some(text)
}

/// What is not one of a memory's fields is kept in its metadata.
pub(super) fn with_fields(
    batch: &mut ImportBatch,
    mut draft: Draft,
    mut row: Row,
    order: Option<DateOrder>,
) -> Result<Draft> {
    let parse =
        |text: String| times::parse(&text, order).map_err(|why| format!("{} {why}", quoted(&text)));
    let mut time = |names| take(&mut row, names).map(parse).transpose();
    draft.set_times(time(&AT)?, None);
    let memory = &mut draft.memory;
    memory.expires = time(&EXPIRES)?;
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
    let kind_in = |name| Some((name, Kind::from_name(row.text(name)?.trim())?));
    if let Some((name, kind)) = kind_in("kind").or_else(|| kind_in("type")) {
        memory.kind = kind;
        row.0.shift_remove(name);
    }
    let importance =
        row.text("importance").and_then(|text| text.trim().replace(',', ".").parse().ok());
    if let Some(importance) = importance.filter(|share| (0.0..=1.0).contains(share)) {
        memory.importance = importance;
        row.0.shift_remove("importance");
    }
    let text = &mut memory.text;
    text.title = take(&mut row, &["title", "subject"]).or(text.title.take());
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
    if let Some(project) = take(&mut row, &["project"]) {
        draft.home = batch.projects.named(&project);
    }
    let filled = row.0.iter().filter(|(name, _)| row.text(name).is_some());
    text.metadata.extend(filled.map(|(name, value)| (name.clone(), value.clone())));
    Ok(draft)
}
