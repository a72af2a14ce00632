//! claude-mem: its database, and its export.

use itertools::Itertools;
use lorekeep_types::Kind;

use super::importer::{Importer, file_in};
use super::server_row::{as_prompt, draft, set_project, set_type};
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::{Row, Tables};
use crate::recalled::original_text;

pub(super) const DATA: Importer = Importer::Columns(
    |tables| {
        tables.has("observations") && (tables.has("session_summaries") || tables.has("summaries"))
    },
    read,
);
pub(super) const FOLDER: Importer =
    Importer::database_in(|folder| file_in(folder, "claude-mem.db"));

const SOURCE: &str = "claude-mem";
const SUMMARY_PARTS: [(&str, &str); 6] = [
    ("request", "Request"),
    ("investigated", "Investigated"),
    ("learned", "Learned"),
    ("completed", "Completed"),
    ("next_steps", "Next steps"),
    ("notes", "Notes"),
];
const FILE_COLUMNS: [&str; 3] = ["files_read", "files_modified", "files_edited"];

/// Its ids count from 1 on each machine, so they are not kept.
fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found(SOURCE);
    batch.read_rows("observation", &tables.take(&["observations"]), |batch, row| {
        let facts = row.list("facts").iter().map(|fact| format!("- {fact}")).join("\n");
        let parts = ["subtitle", "narrative", "text"]
            .iter()
            .filter_map(|name| row.text(name))
            .chain([facts]);
        let content =
            Some(parts.filter(|part| !part.is_empty()).join("\n\n")).filter(|own| !own.is_empty());
        let mut draft = record(batch, row, content.map_or_else(|| row.require("title"), Ok)?)?;
        set_type(&mut draft, row.text("type"));
        draft.memory.text.tags = row.list("concepts");
        batch.add_in_parts(draft)
    });
    batch.read_rows("summary", &tables.take(&["session_summaries", "summaries"]), |batch, row| {
        let mut parts = SUMMARY_PARTS
            .iter()
            .filter_map(|(name, label)| Some(format!("{label}: {}", row.text(name)?)));
        let mut draft = record(batch, row, parts.join("\n\n"))?;
        draft.memory.kind = Kind::Checkpoint;
        batch.add_in_parts(draft)
    });
    let session_id = |row: &Row| row.first_text(&["content_session_id", "claude_session_id"]);
    let sessions =
        tables.take(&["sdk_sessions", "sessions"]).into_iter().into_group_map_by(session_id);
    batch.read_rows("prompt", &tables.take(&["user_prompts", "prompts"]), |batch, row| {
        let Some(prompt) = original_text(row.verbatim("prompt_text").unwrap_or_default()) else {
            return Ok(());
        };
        let (mut draft, id) = (record(batch, row, prompt)?, session_id(row));
        set_project(batch, &mut draft, sessions.get(&id).and_then(|same| same[0].text("project")));
        batch.add_in_parts(as_prompt(draft, id, SOURCE))
    });
    Ok(())
}

fn record(batch: &mut ImportBatch, row: &Row, content: String) -> Result<Draft> {
    let mut draft = draft(batch, row, None, content)?;
    set_project(batch, &mut draft, row.first_text(&["merged_into_project", "project"]));
    let files = FILE_COLUMNS
        .iter()
        .map(|name| (name, row.list(name)))
        .filter(|(_, files)| !files.is_empty());
    draft
        .memory
        .text
        .metadata
        .extend(files.map(|(name, files)| ((*name).to_owned(), files.into())));
    draft.memory.text.source = Some(SOURCE.to_owned());
    Ok(draft)
}
