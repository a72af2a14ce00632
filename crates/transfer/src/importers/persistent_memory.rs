//! Persistent Memory Server: its export, its database, and its folder of JSON files.

use std::fs;
use std::path::{Path, PathBuf};

use lorekeep_types::{Kind, Scope, path, quoted};
use serde_json::{Value, json};

use crate::haul::Draft;
use crate::input::rows::{Row, Tables};
use crate::{Haul, Result, input};

const TABLES: [&str; 3] = ["memories", "snippets", "agents"];

/// `folder` may be that or the checkout that has it.
pub(crate) fn data_folder(folder: &Path) -> Option<PathBuf> {
    let is_one = |data: &PathBuf| TABLES.iter().all(|table| data.join(table).is_dir());
    [folder.to_owned(), folder.join("data")].into_iter().find(is_one)
}

pub(crate) fn read_folder(data: &Path, haul: &mut Haul) -> Result<()> {
    // After a move to SQLite the JSON files stay behind, and go stale.
    if data.join("db.sqlite").is_file() {
        haul.notes.push(
            "db.sqlite was read, and not the JSON files beside it. Move it away to read those."
                .to_owned(),
        );
        return crate::read(&data.join("db.sqlite"), haul);
    }
    let mut tables = Tables::default();
    for table in TABLES {
        let entries = fs::read_dir(data.join(table)).map_err(|error| error.to_string())?;
        let mut files: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| file.extension() == Some("json".as_ref()))
            .collect();
        files.sort();
        for file in files {
            let text = fs::read(&file)
                .map_err(|error| error.to_string())
                .and_then(|bytes| input::text(&bytes));
            match text.and_then(|text| {
                serde_json::from_str::<Value>(&text)
                    .map_err(|error| format!("it is not JSON: {error}"))
            }) {
                Ok(record) => tables.add(table, record.into()),
                Err(why) => haul.pass_over(
                    &file.strip_prefix(data).unwrap_or(&file).display().to_string(),
                    &why,
                ),
            }
        }
    }
    read(tables, haul)
}

pub(super) fn read(mut tables: Tables, haul: &mut Haul) -> Result<()> {
    haul.formats.insert("Persistent Memory Server");
    let memories = tables.take(&["memories"]);
    let mut folders: Vec<_> = memories
        .iter()
        .filter(|row| !row.is("scope", "global"))
        .filter_map(|row| row.text("projectPath"))
        .collect();
    folders.sort_by_key(String::len);
    folders.iter().for_each(|folder| drop(haul.places.of_folder(folder)));
    haul.each("memory", &memories, memory);
    haul.each("snippet", &tables.take(&["snippets"]), |haul, row| {
        let mut draft = record(haul, row, ("title", "content"), Kind::Snippet)?;
        draft.memory.text.details =
            Row::from(json!({"type": row.text("type"), "language": row.text("language")})).0;
        haul.add(draft).map(drop)
    });
    haul.each("agent", &tables.take(&["agents"]), |haul, row| {
        let mut draft = record(haul, row, ("name", "description"), Kind::Agent)?;
        // A grant whose end cannot be read does not last for ever.
        let until = row.time("permissionExpiresAt");
        let details = json!({
            "system_prompt": row.text("systemPrompt"), "model": row.text("model"), "tools": row.list("tools"),
            "permission": row.text("permission").filter(|_| until.is_ok()), "permission_expires": until.unwrap_or_default(),
        });
        draft.memory.text.details = Row::from(details).0;
        haul.add(draft).map(drop)
    });
    Ok(())
}

fn record(haul: &mut Haul, row: &Row, (title, content): (&str, &str), kind: Kind) -> Result<Draft> {
    let mut draft = haul.draft(row.require(content).or_else(|why| row.text(title).ok_or(why))?);
    let memory = &mut draft.memory;
    (memory.kind, memory.text.title, memory.text.tags) = (kind, row.text(title), row.list("tags"));
    (memory.created_by.user, memory.created_by.device) = (row.text("user"), row.text("device"));
    draft.dated(row.time("createdAt")?, row.time("updatedAt")?);
    row.text("id").inspect(|id| draft.formerly(id));
    Ok(draft)
}

fn memory(haul: &mut Haul, row: &Row) -> Result<()> {
    let is_a_checkpoint = row.list("tags").first().is_some_and(|tag| tag == "checkpoint");
    let mut draft = record(
        haul,
        row,
        ("title", "content"),
        if is_a_checkpoint { Kind::Checkpoint } else { Kind::Fact },
    )?;
    let name = quoted(&row.text("title").unwrap_or_default());
    let mut as_written = vec!["projectPath", "filePath"];
    match row.time("expiresAt") {
        Ok(time) => draft.memory.expires = time,
        Err(why) => {
            as_written.push("expiresAt");
            haul.notes.push(format!("{name} never expires, as before: its {why}."));
        }
    }
    match row.text("projectPath").filter(|_| !row.is("scope", "global")) {
        Some(folder) => {
            let (home, below) = haul.places.of_folder(&folder);
            let file = row.text("filePath").filter(|_| row.is("scope", "file"));
            draft.memory.scope = if file.is_some() { Scope::File } else { Scope::Project };
            draft.memory.text.path = file
                .map(|file| {
                    path::joined(below.as_deref().unwrap_or_default(), &path::normal(&file))
                })
                .or(below);
            draft.home = home;
        }
        None if row.is("scope", "project") || row.is("scope", "file") => {
            as_written.push("scope");
            haul.notes.push(format!("{name} names no project's path, and so is global now."));
        }
        None => {}
    }
    let kept =
        as_written.into_iter().filter_map(|name| Some((name.to_owned(), row.text(name)?.into())));
    draft.memory.text.metadata.extend(kept);
    haul.add(draft).map(drop)
}
