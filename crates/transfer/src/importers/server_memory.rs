//! The official MCP memory server: its file, and what its `read_graph` returns.

use std::collections::HashMap;

use lorekeep_types::{Object, former};

use crate::input::rows::Row;
use crate::{Haul, Result};

/// Each observation becomes a memory about its entity.
pub(crate) fn read(rows: Vec<Row>, haul: &mut Haul) -> Result<()> {
    haul.formats.insert("the MCP memory server");
    let (relations, entities): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.has("relationType"));
    let (home, mut known) = (haul.default_home(), HashMap::new());
    haul.each("entity", &entities, |haul, row| {
        let (name, sort) =
            (row.require("name")?, row.text("entityType").unwrap_or_else(|| "concept".to_owned()));
        // This tells it from the end of a relation that was never created.
        let written = Object::from_iter([(former::SPELLING.to_owned(), sort.as_str().into())]);
        let entity = haul.add_entity(home.clone(), &name, &sort, written, None)?;
        known.insert(name, entity.clone());
        row.list("observations").into_iter().try_for_each(|observation| {
            let mut draft = haul.draft(observation);
            (draft.memory.text.title, draft.memory.text.about) =
                (Some(entity.name.clone()), vec![entity.name.clone()]);
            haul.add_in_parts(draft)
        })
    });
    haul.each("relation", &relations, |haul, row| {
        let mut end = |column| {
            let name = row.require(column)?;
            known.get(&name).cloned().map_or_else(|| haul.entity(home.clone(), &name), Ok)
        };
        let (from, to) = (end("from")?, end("to")?);
        haul.add_edge(from, &row.require("relationType")?, to, Object::new(), None)
    });
    Ok(())
}
