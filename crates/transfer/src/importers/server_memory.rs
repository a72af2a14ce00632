//! The official MCP memory server: its file, and what its `read_graph` returns.

use std::collections::HashMap;

use itertools::Itertools;
use lorekeep_types::{Object, former};
use serde_json::Value;

use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::{Row, as_text};

pub(super) const FILE: Importer =
    Importer::Rows(|row| row.has("entityType") || row.has("relationType"), read);
pub(super) const GRAPH: Importer =
    Importer::Tables(TABLES, |mut tables, batch| read(tables.take(TABLES), batch));
const TABLES: &[&str] = &["entities", "relations"];

/// Each observation becomes a memory about its entity.
fn read(rows: Vec<Row>, batch: &mut ImportBatch) -> Result<()> {
    batch.found("the MCP memory server");
    let (relations, entities): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.has("relationType"));
    let (home, mut known) = (batch.default_home(), HashMap::new());
    batch.read_rows("entity", &entities, |batch, row| {
        let (name, type_name) =
            (row.require("name")?, row.text("entityType").unwrap_or_else(|| "concept".to_owned()));
        // This tells it from the end of a relation that was never created.
        let written = Object::from_iter([(former::SPELLING.to_owned(), type_name.as_str().into())]);
        let entity = batch.add_entity(home.clone(), &name, &type_name, written, None)?;
        known.insert(name, entity.clone());
        observations(row).into_iter().try_for_each(|observation| {
            let mut draft = batch.draft(observation);
            (draft.memory.text.title, draft.memory.text.about) =
                (Some(entity.name.clone()), vec![entity.name.clone()]);
            batch.add_in_parts(draft)
        })
    });
    batch.read_rows("relation", &relations, |batch, row| {
        let mut end = |column| {
            let name = row.require(column)?;
            known.get(&name).cloned().map_or_else(|| batch.entity(home.clone(), &name), Ok)
        };
        let (from, to) = (end("from")?, end("to")?);
        batch.add_edge(from, &row.require("relationType")?, to, Object::new(), None)
    });
    Ok(())
}

/// Forks, and models that ignore the schema, write an observation as an object.
fn observations(entity: &Row) -> Vec<String> {
    let Value::Array(items) = entity.json("observations") else {
        return entity.list("observations");
    };
    let text = |item: Value| match item {
        Value::Object(fields) => {
            let fields = Row(fields);
            let all = || {
                fields
                    .0
                    .iter()
                    .filter_map(|(name, value)| Some(format!("{name}: {}", as_text(value)?)))
                    .join(", ")
            };
            Some(fields.first_text(&["content", "text", "observation"]).unwrap_or_else(all))
        }
        other => as_text(&other),
    };
    items.into_iter().filter_map(text).collect()
}
