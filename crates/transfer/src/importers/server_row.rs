//! What the rows of claude-mem, engram, mem0 and mcp-memory-service have in common.

use std::collections::HashMap;

use lorekeep_types::export::Origin;
use lorekeep_types::{Choice, Kind, former, limits};
use serde_json::{Value, json};

use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::Row;

/// Their other types would need details that they lack, or mean something else here.
const KINDS: [Kind; 6] = [
    Kind::Decision,
    Kind::Procedure,
    Kind::Pattern,
    Kind::Preference,
    Kind::Observation,
    Kind::Event,
];
const SUPERSEDES: &str = "supersedes";

/// Takes the row's title, times and metadata. With `id`, a later import updates the memory.
pub(super) fn draft(
    batch: &mut ImportBatch,
    row: &Row,
    id: Option<&str>,
    content: String,
) -> Result<Draft> {
    let mut draft = batch.draft(content);
    (draft.memory.text.title, draft.memory.text.metadata) =
        (row.text("title"), row.inner("metadata").0);
    draft.set_times(row.time("created_at")?, row.time("updated_at")?);
    draft.memory.deleted_at = row.time("deleted_at")?;
    if let Some(id) = id {
        draft.set_former_id(id);
        draft.hints.origin = Some(Origin::OwnId);
    }
    Ok(draft)
}

/// A type that is none of our kinds stays in the metadata.
pub(super) fn set_type(draft: &mut Draft, type_name: Option<String>) {
    match type_name.as_deref().and_then(Kind::from_name).filter(|kind| KINDS.contains(kind)) {
        Some(kind) => draft.memory.kind = kind,
        None => draft
            .memory
            .text
            .metadata
            .extend(type_name.map(|name| ("type".to_owned(), name.into()))),
    }
}

pub(super) fn set_project(batch: &mut ImportBatch, draft: &mut Draft, name: Option<String>) {
    if let Some(name) = name {
        draft.home = batch.projects.named(&name);
    }
}

pub(super) fn as_prompt(mut draft: Draft, session: Option<String>, source: &str) -> Draft {
    draft.memory.kind = Kind::Message;
    let text = &mut draft.memory.text;
    (text.author, text.thread, text.source) =
        (Some("user".to_owned()), session, Some(source.to_owned()));
    draft
}

/// Each memory's relations and their targets, by the product's own ids.
#[derive(Default)]
pub(super) struct Links(HashMap<String, Vec<(String, String)>>);

impl Links {
    pub(super) fn add(
        &mut self,
        from: Option<String>,
        relation: Option<String>,
        to: Option<String>,
    ) {
        if let Some(((from, relation), to)) =
            from.zip(relation).zip(to).filter(|((from, _), to)| from != to)
        {
            let (links, link) = (self.0.entry(from).or_default(), (relation, to));
            if links.len() < limits::TAGS && !links.contains(&link) {
                links.push(link);
            }
        }
    }

    /// Only entities have edges here, so any link but `supersedes` goes into the metadata, with our id of its target.
    pub(super) fn apply(&self, id: Option<&str>, draft: &mut Draft) {
        let own = id.and_then(|id| self.0.get(id)).into_iter().flatten();
        let (replaced, others): (Vec<_>, Vec<_>) =
            own.partition(|(relation, _)| relation == SUPERSEDES);
        draft.memory.supersedes = replaced.iter().map(|(_, to)| former::memory_id(to)).collect();
        let others = others
            .iter()
            .map(|(relation, to)| json!({"relation": relation, "id": former::memory_id(to)}));
        let others = Some(Value::from_iter(others)).filter(|links| *links != json!([]));
        draft.memory.text.metadata.extend(others.map(|links| ("links".to_owned(), links)));
    }

    pub(super) fn add_successor(&mut self, old: Option<String>, new: Option<String>) {
        self.add(new, Some(SUPERSEDES.to_owned()), old);
    }
}
