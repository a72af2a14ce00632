//! mcp-memory-service: its database, and its export.

use super::importer::{Importer, file_in};
use super::server_row::{Links, draft, set_project, set_type};
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::Tables;

pub(super) const DATA: Importer = Importer::Columns(
    |tables| {
        ["content_hash", "memory_type"].iter().all(|column| tables.has_column("memories", column))
    },
    read,
);
pub(super) const FOLDER: Importer =
    Importer::database_in(|folder| file_in(folder, "sqlite_vec.db"));

const PROJECT_TAGS: [&str; 2] = ["proj:", "project:"];
const DEFAULT_STORE: &str = "default";
const NO_TAG: &str = "untagged";

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("mcp-memory-service");
    let (memories, mut links) = (tables.take(&["memories"]), Links::default());
    for row in &memories {
        links.add_successor(
            row.text("content_hash"),
            row.text("superseded_by").or_else(|| row.inner("metadata").text("superseded_by")),
        );
    }
    for row in tables.take(&["memory_graph"]) {
        links.add(
            row.text("source_hash"),
            row.text("relationship_type").or(Some("related".to_owned())),
            row.text("target_hash"),
        );
    }
    batch.read_rows("memory", &memories, |batch, row| {
        let hash = row.text("content_hash");
        let mut draft = draft(batch, row, hash.as_deref(), row.require("content")?)?;
        let mut tags = row.list("tags");
        tags.retain(|tag| tag != NO_TAG);
        let tagged = tags
            .iter()
            .find_map(|tag| PROJECT_TAGS.iter().find_map(|start| tag.strip_prefix(start)));
        let project =
            tagged.map(str::to_owned).or(row.text("store").filter(|store| store != DEFAULT_STORE));
        set_project(batch, &mut draft, project);
        set_type(&mut draft, row.text("memory_type"));
        links.apply(hash.as_deref(), &mut draft);
        draft.memory.text.tags = tags;
        batch.add_in_parts(draft)
    });
    Ok(())
}
