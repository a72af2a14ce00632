//! Persistent Memory Server: its export, its database, and its folder of JSON files.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lorekeep_types::{Kind, Scope, path, quoted};
use serde_json::{Value, json};

use super::importer::{FileReader, Importer};
use crate::batch::{Draft, FileState, ImportBatch};
use crate::error::Result;
use crate::input::decode;
use crate::input::file_type::name_of;
use crate::input::rows::{Row, Tables};

pub(super) const DATABASE: Importer = Importer::Tables(&TABLES, read);
pub(super) const FOLDER: Importer = Importer::Folder(data_folder, read_folder);

const TABLES: [&str; 3] = ["memories", "snippets", "agents"];

/// `folder` may be the data folder, or the checkout that has it.
fn data_folder(folder: &Path) -> Option<PathBuf> {
    let is_one = |data: &PathBuf| TABLES.iter().all(|table| data.join(table).is_dir());
    [folder.to_owned(), folder.join("data")].into_iter().find(is_one)
}

fn read_folder(data: &Path, batch: &mut ImportBatch, read_file: FileReader) -> Result<()> {
    // After a move to SQLite the JSON files stay behind, and go stale.
    if data.join("db.sqlite").is_file() {
        let note =
            "db.sqlite was read, and not the JSON files beside it. Move it away to read those.";
        batch.note(note.to_owned());
        return read_file(&data.join("db.sqlite"), batch);
    }
    batch.read_file(name_of(data), FileState::default(), |batch| {
        read(tables_of(data, batch)?, batch)
    })
}

fn tables_of(data: &Path, batch: &mut ImportBatch) -> Result<Tables> {
    let mut tables = Tables::default();
    for table in TABLES {
        let entries = fs::read_dir(data.join(table)).map_err(|error| error.to_string())?;
        let files = entries.flatten().map(|entry| entry.path()).sorted();
        for file in files.filter(|file| file.extension() == Some("json".as_ref())) {
            let name = file.strip_prefix(data).unwrap_or(&file).display().to_string();
            match read_json(&file) {
                Ok(record) => tables.add(table, record.into()),
                Err(why) => batch.read_row(name, |_| Err(why)),
            }
        }
    }
    Ok(tables)
}

fn read_json(file: &Path) -> Result<Value> {
    let text = decode::text(&fs::read(file).map_err(|error| error.to_string())?, None)?;
    serde_json::from_str(&text).map_err(|error| format!("it is not JSON: {error}"))
}

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Persistent Memory Server");
    let memories = tables.take(&["memories"]);
    let in_projects = memories.iter().filter(|row| !row.is("scope", "global"));
    let folders = in_projects.filter_map(|row| row.text("projectPath")).sorted_by_key(String::len);
    folders.for_each(|folder| drop(batch.projects.of_folder(&folder)));
    batch.read_rows("memory", &memories, memory);
    batch.read_rows("snippet", &tables.take(&["snippets"]), |batch, row| {
        let mut draft = record(batch, row, Kind::Snippet)?;
        draft.memory.text.details =
            Row::from(json!({"type": row.text("type"), "language": row.text("language")})).0;
        batch.add(draft).map(drop)
    });
    batch.read_rows("agent", &tables.take(&["agents"]), |batch, row| {
        let mut draft = record(batch, row, Kind::Agent)?;
        // A grant whose end cannot be read does not last for ever.
        let until = row.time("permissionExpiresAt");
        let details = json!({
            "system_prompt": row.text("systemPrompt"), "model": row.text("model"), "tools": row.list("tools"),
            "permission": row.text("permission").filter(|_| until.is_ok()), "permission_expires": until.unwrap_or_default(),
        });
        draft.memory.text.details = Row::from(details).0;
        batch.add(draft).map(drop)
    });
    Ok(())
}

fn record(batch: &mut ImportBatch, row: &Row, kind: Kind) -> Result<Draft> {
    let (title, content) =
        if kind == Kind::Agent { ("name", "description") } else { ("title", "content") };
    let mut draft = batch.draft(row.require(content).or_else(|why| row.text(title).ok_or(why))?);
    let memory = &mut draft.memory;
    (memory.kind, memory.text.title, memory.text.tags) = (kind, row.text(title), row.list("tags"));
    (memory.created_by.user, memory.created_by.device) = (row.text("user"), row.text("device"));
    draft.set_times(row.time("createdAt")?, row.time("updatedAt")?);
    row.text("id").inspect(|id| draft.set_former_id(id));
    Ok(draft)
}

fn memory(batch: &mut ImportBatch, row: &Row) -> Result<()> {
    let is_a_checkpoint = row.list("tags").first().is_some_and(|tag| tag == "checkpoint");
    let kind = if is_a_checkpoint { Kind::Checkpoint } else { Kind::Fact };
    let mut draft = record(batch, row, kind)?;
    let name = quoted(&row.text("title").unwrap_or_default());
    let mut as_written = vec!["projectPath", "filePath"];
    match row.time("expiresAt") {
        Ok(time) => draft.memory.expires = time,
        Err(why) => {
            as_written.push("expiresAt");
            batch.note(format!("{name} never expires, as before: its {why}."));
        }
    }
    match row.text("projectPath").filter(|_| !row.is("scope", "global")) {
        Some(folder) => {
            let (home, below) = batch.projects.of_folder(&folder);
            let file = row.text("filePath").filter(|_| row.is("scope", "file"));
            draft.memory.scope = if file.is_some() { Scope::File } else { Scope::Project };
            let within = |file: String| {
                path::joined(below.as_deref().unwrap_or_default(), &path::normal(&file))
            };
            draft.memory.text.path = file.map(within).or(below);
            draft.home = home;
        }
        None if row.is("scope", "project") || row.is("scope", "file") => {
            as_written.push("scope");
            batch.note(format!("{name} names no project's path, and so is global now."));
        }
        None => {}
    }
    let kept =
        as_written.into_iter().filter_map(|name| Some((name.to_owned(), row.text(name)?.into())));
    draft.memory.text.metadata.extend(kept);
    batch.add(draft).map(drop)
}
