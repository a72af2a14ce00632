//! mem0: what `get_all` returns, its history, and OpenMemory's database and export.

use std::collections::HashMap;

use itertools::Itertools;
use lorekeep_types::Tier;

use super::importer::{Importer, file_in};
use super::server_row::{draft, set_project};
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::{Row, Tables, grouped};

pub(super) const MEMORIES: Importer = Importer::Rows(is_a_memory, memories);
pub(super) const OPEN_MEMORY: Importer =
    Importer::Tables(&["memories", "apps", "memory_categories"], open_memory);
pub(super) const HISTORY: Importer =
    Importer::Columns(|tables| tables.has_column("history", "new_memory"), history);
pub(super) const VECTORS: Importer = Importer::Columns(
    |tables| tables.has_column("points", "point"),
    |_, _| {
        Err("it is Qdrant's store of Python objects. Import what mem0's get_all returns, as JSON, or its history.db".into())
    },
);
pub(super) const FOLDER: Importer = Importer::database_in(|folder| {
    file_in(folder, "history.db").filter(|_| folder.ends_with(".mem0"))
});

const OWNER_COLUMNS: [&str; 4] = ["user_id", "agent_id", "run_id", "actor_id"];

fn is_a_memory(row: &Row) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| row.has(name));
    row.has("id")
        && (row.has("memory") && has_any(&["hash", "user_id", "agent_id", "run_id"])
            || row.has("content") && row.has("state") && has_any(&["app", "app_id", "app_name"]))
}

fn memories(rows: Vec<Row>, batch: &mut ImportBatch) -> Result<()> {
    batch.found("mem0");
    batch.read_rows("memory", &rows, |batch, row| {
        let draft = memory(batch, row)?;
        batch.add_in_parts(draft)
    });
    Ok(())
}

fn memory(batch: &mut ImportBatch, row: &Row) -> Result<Draft> {
    let content = row.first_text(&["memory", "content"]).ok_or("it has no text")?;
    let (mut draft, metadata) =
        (draft(batch, row, row.text("id").as_deref(), content)?, row.inner("metadata"));
    set_project(batch, &mut draft, metadata.text("project"));
    let memory = &mut draft.memory;
    memory.expires = row.time("expiration_date")?;
    memory.text.tags = [row.list("categories"), row.list("tags"), metadata.list("tags")].concat();
    memory.text.source = row.first_text(&["app", "app_name"]);
    memory.text.metadata.extend(row.pick(&OWNER_COLUMNS));
    match row.text("state").unwrap_or_default().as_str() {
        "deleted" => memory.deleted_at = memory.deleted_at.or(Some(memory.updated_at)),
        "archived" | "paused" => memory.tier = Tier::Archive,
        _ => {}
    }
    Ok(draft)
}

fn open_memory(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    let mut names = |table, column| -> HashMap<_, _> {
        tables
            .take(&[table])
            .iter()
            .filter_map(|row| row.text("id").zip(row.text(column)))
            .collect()
    };
    let (users, apps, categories) =
        (names("users", "user_id"), names("apps", "name"), names("categories", "name"));
    let (assigned, mut rows) =
        (grouped(tables.take(&["memory_categories"]), "memory_id"), tables.take(&["memories"]));
    for row in &mut rows {
        let name = |names: &HashMap<String, String>, row: &Row, column| {
            names.get(&row.text(column)?).cloned()
        };
        let own = row.text("id").and_then(|id| assigned.get(&id)).into_iter().flatten();
        let tags = own.filter_map(|own| name(&categories, own, "category_id")).collect_vec();
        let (user, app) =
            (name(&users, row, "user_id").or(row.text("user_id")), name(&apps, row, "app_id"));
        row.0.extend(
            [("categories", tags.into()), ("user_id", user.into()), ("app", app.into())]
                .map(|(name, value)| (name.to_owned(), value)),
        );
    }
    memories(rows, batch)
}

/// It has every wording of each memory, but not whose it is.
fn history(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("mem0");
    batch.note("mem0's history has no users, tags or projects. To add users and tags, also import what its get_all returns.".to_owned());
    let rows = tables.take(&["history"]);
    let ids = rows.iter().filter_map(|row| row.text("memory_id")).unique().collect_vec();
    let events = grouped(rows, "memory_id");
    for id in ids {
        batch.read_row(format!("memory {id}"), |batch| {
            let mut versions = Vec::new();
            for event in &events[&id] {
                let wording = event
                    .text("new_memory")
                    .or_else(|| event.text("old_memory").filter(|_| versions.is_empty()));
                versions.extend(
                    wording.map(|content| draft(batch, event, Some(&id), content)).transpose()?,
                );
                if let Some(last) = versions.last_mut().filter(|_| event.is("event", "DELETE")) {
                    last.memory.deleted_at =
                        Some(event.time("updated_at")?.unwrap_or(last.memory.updated_at));
                }
            }
            batch.add_with_history(versions).map(drop)
        });
    }
    Ok(())
}
