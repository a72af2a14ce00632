//! Pervault: its export, and its database.

use std::collections::HashMap;

use lorekeep_types::{Claim, Kind, Origin, former, limits};
use serde_json::json;

use super::importer::Importer;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::{Row, Tables, grouped};

pub(super) const DATABASE: Importer = Importer::Tables(&["structured_facts"], read);

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Pervault");
    let mut nodes = HashMap::new();
    batch.read_rows("node", &tables.take(&["graph_nodes", "nodes"]), |batch, row| {
        let (home, mut properties) = (batch.default_home(), row.inner("properties").0);
        properties
            .extend(row.is("status", "pending").then(|| ("status".to_owned(), "pending".into())));
        let (name, type_name) = (row.require("label")?, row.require("type")?);
        let entity =
            batch.add_entity(home, &name, &type_name, properties, row.time("created_at")?)?;
        nodes.insert(row.require("id")?, entity);
        Ok(())
    });
    let node = |row: &Row, end| {
        let known = nodes.get(&row.require(end)?).cloned();
        known.ok_or_else(|| "its node is not in the file".to_owned())
    };
    let edges = tables.take(&["graph_edges", "edges"]);
    batch.read_rows("edge", &edges, |batch, row| {
        let (from, relation) = (node(row, "source_id")?, row.require("relation")?);
        let (to, at) = (node(row, "target_id")?, row.time("created_at")?);
        batch.add_edge(from, &relation, to, Default::default(), at)
    });
    let edges = grouped(edges, "source_memory_id");
    let facts = grouped(tables.take(&["structured_facts"]), "memory_id");
    let admissions = grouped(tables.take(&["memory_admission_log"]), "memory_id");
    batch.read_rows("memory", &tables.take(&["memory_items", "memories"]), |batch, row| {
        let (id, content) = (row.require("id")?, row.require("content")?);
        // The log of admissions is the only trace of what it said before an update.
        let was_updated = row.number("content_version") > Some(1.0);
        let log = admissions.get(&id).filter(|_| was_updated).into_iter().flatten();
        let said = |entry: &Row| Some((entry.text("raw_content")?, entry.time("created_at").ok()?));
        let mut texts: Vec<_> = log.filter_map(said).chain([(content, None)]).collect();
        texts.dedup_by(|later, earlier| later.0 == earlier.0);
        let mut versions = Vec::<Draft>::new();
        for (text, at) in texts {
            let mut draft = memory(batch, row, text)?;
            let edges = edges.get(&id).into_iter().flatten();
            let ends = edges.flat_map(|edge| [node(edge, "source_id"), node(edge, "target_id")]);
            draft.memory.text.about = ends.flatten().map(|entity| entity.name).collect();
            // A model read them from the whole text, so they may tell what was private.
            let facts = facts.get(&id).filter(|_| !row.has_private("content")).into_iter();
            draft.claims = facts.flatten().filter_map(|fact| claim(fact, &draft)).collect();
            let updated = versions.last().map(|before| at.unwrap_or(before.memory.updated_at));
            draft.set_times(row.time("created_at")?, updated);
            versions.push(draft);
        }
        batch.add_with_history(versions).map(drop)
    });
    let revisions = grouped(tables.take(&["preference_revision_log"]), "persona_id");
    batch.read_rows("trait", &tables.take(&["user_persona"]), |batch, row| {
        persona(batch, row, revisions.get(&row.require("id")?).map_or(&[], Vec::as_slice))
    });
    batch.read_rows("reflection", &tables.take(&["memory_reflection"]), reflection);
    Ok(())
}

fn importance(row: &Row) -> f64 {
    row.number("importance").unwrap_or(5.0).clamp(0.0, 10.0) / 10.0
}

fn memory(batch: &mut ImportBatch, row: &Row, content: String) -> Result<Draft> {
    let mut draft = batch.draft(content);
    let memory = &mut draft.memory;
    memory.kind = match row.text("kind").as_deref() {
        Some("preference") => Kind::Preference,
        Some("task") => Kind::Task,
        Some("project_update" | "relationship_event") => Kind::Event,
        Some("other") => Kind::Observation,
        _ => Kind::Fact,
    };
    if let Some(status) = row.text("task_status").filter(|_| memory.kind == Kind::Task) {
        let status = status.replace("expired", "cancelled");
        memory.text.details.insert("status".to_owned(), status.into());
    }
    (memory.text.tags, memory.importance) = (row.list("tags"), importance(row));
    memory.text.source =
        memory.text.tags.iter().find_map(|tag| tag.strip_prefix("source:")).map(str::to_owned);
    let kept =
        ["kind", "admission_tier", "emotion_score"].map(|name| (name.to_owned(), row.json(name)));
    memory.text.metadata.extend(kept.into_iter().filter(|(_, value)| !value.is_null()));
    draft.used_at = row.time("last_referenced_at")?;
    draft.set_former_id(&row.require("id")?);
    Ok(draft)
}

fn claim(fact: &Row, Draft { memory, .. }: &Draft) -> Option<Claim> {
    Some(Claim {
        subject: fact.text("subject")?,
        predicate: fact.text("predicate")?.replace('_', " "),
        object: fact.text("object")?,
        until: fact.time("created_at").ok()?.filter(|_| fact.is("status", "superseded")),
        origin: Origin::Llm,
        quote: 0..memory.text.content.len(),
        ..Claim::default()
    })
}

/// A trait that was corrected in chat rests on no memory, so each becomes one, with its revisions as
/// versions.
fn persona(batch: &mut ImportBatch, row: &Row, revisions: &[Row]) -> Result<()> {
    let (key, created) = (row.require("trait_key")?, row.time("created_at")?);
    let old_values = revisions.iter().map(|revision| revision.require("old_value"));
    let values = old_values.chain([row.require("trait_value")]);
    let times = revisions.iter().map(|revision| revision.time("created_at"));
    let mut versions = Vec::new();
    for (value, since) in values.zip([Ok(created)].into_iter().chain(times)) {
        let value = value?;
        let mut draft = batch.draft(format!("{key}: {value}"));
        let object =
            value[..value.floor_char_boundary(limits::NAME_BYTES)].replace(char::is_control, " ");
        draft.memory.kind = Kind::Preference;
        draft.memory.text.details =
            Row::from(json!({"subject": Claim::USER, "predicate": key, "object": object})).0;
        draft.memory.text.metadata = Row::from(json!({"confidence": row.number("confidence"), "source_memory_ids": row.list("source_memory_ids")})).0;
        draft.set_times(created, since?);
        draft.set_former_id(&row.require("id")?);
        versions.push(draft);
    }
    batch.add_with_history(versions).map(drop)
}

fn reflection(batch: &mut ImportBatch, row: &Row) -> Result<()> {
    let mut draft = batch.draft(row.require("insight")?);
    let sources = row.list("source_memory_ids").into_iter().map(|id| former::memory_id(&id));
    let evidence: Vec<_> = sources.filter(|id| batch.has(id)).take(limits::TAGS).collect();
    (draft.memory.kind, draft.memory.importance) = (Kind::Reflection, importance(row));
    draft.memory.text.details.insert("evidence".to_owned(), json!(evidence));
    draft.set_times(row.time("created_at")?, None);
    draft.set_former_id(&row.require("id")?);
    batch.add(draft).map(drop)
}
