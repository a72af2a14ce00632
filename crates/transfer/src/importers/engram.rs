//! engram: its database, and its export.

use lorekeep_types::Kind;

use super::importer::{Importer, file_in};
use super::server_row::{Links, as_prompt, draft, set_project, set_type};
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::{Row, Tables, grouped};

pub(super) const DATA: Importer = Importer::Columns(
    |tables| {
        tables.has_column("sessions", "directory")
            && ["observations", "prompts"].iter().any(|name| tables.has(name))
    },
    read,
);
pub(super) const FOLDER: Importer = Importer::database_in(|folder| file_in(folder, "engram.db"));

const SOURCE: &str = "engram";

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found(SOURCE);
    let sessions = tables.take(&["sessions"]);
    batch.read_rows(
        "session",
        sessions.iter().filter(|row| row.text("summary").is_some()),
        |batch, row| {
            let mut draft = batch.draft(row.require("summary")?);
            draft.memory.kind = Kind::Checkpoint;
            draft.set_times(row.time("ended_at")?.or(row.time("started_at")?), None);
            set_project(batch, &mut draft, row.text("project"));
            batch.add_in_parts(draft)
        },
    );
    let (sessions, mut links) = (grouped(sessions, "id"), Links::default());
    let project_of = |row: &Row| {
        row.text("project").or_else(|| sessions.get(&row.text("session_id")?)?[0].text("project"))
    };
    for row in tables
        .take(&["memory_relations", "relations"])
        .iter()
        .filter(|row| row.is("judgment_status", "judged"))
    {
        links.add(row.text("source_id"), row.text("relation"), row.text("target_id"));
    }
    batch.read_rows("observation", &tables.take(&["observations"]), |batch, row| {
        let id = row.text("sync_id");
        let mut draft = draft(batch, row, id.as_deref(), row.require("content")?)?;
        if row.is("type", "session_summary") {
            draft.memory.kind = Kind::Checkpoint;
        } else {
            set_type(&mut draft, row.text("type"));
        }
        set_project(batch, &mut draft, project_of(row));
        links.apply(id.as_deref(), &mut draft);
        draft.memory.pinned = row.flag("pinned");
        draft.memory.text.tags = row.text("topic_key").into_iter().collect();
        draft.memory.text.metadata.extend(row.pick(&["scope"]));
        batch.add_in_parts(draft)
    });
    batch.read_rows("prompt", &tables.take(&["user_prompts", "prompts"]), |batch, row| {
        let mut draft = draft(batch, row, None, row.require("content")?)?;
        set_project(batch, &mut draft, project_of(row));
        batch.add_in_parts(as_prompt(draft, row.text("session_id"), SOURCE))
    });
    Ok(())
}
