//! Epimneme: its JSON backup, and a dump of its database.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use lorekeep_types::export::{EntityRef, Exported, Home};
use lorekeep_types::{Choice, Kind, Provenance, former};

use super::importer::Importer;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::{Row, Tables, grouped};

pub(super) const DATABASE: Importer = Importer::Tables(&["memories", "projects", "sessions"], read);

/// The projects and entities that have been read, by their old ids.
#[derive(Default)]
struct Known {
    projects: HashMap<String, Home>,
    entities: HashMap<String, EntityRef>,
}

impl Known {
    fn home(&self, batch: &mut ImportBatch, row: &Row) -> Result<Home> {
        let Some(id) = row.text("project_id").filter(|id| id != "__global__") else {
            return Ok(batch.default_home());
        };
        self.projects.get(&id).cloned().ok_or_else(|| "its project is not in the file".into())
    }

    fn entity(&self, row: &Row, column: &str) -> Result<EntityRef> {
        let known = self.entities.get(&row.require(column)?).cloned();
        known.ok_or_else(|| "its entity is not in the file".into())
    }
}

fn read(mut tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Epimneme");
    let mut known = Known::default();
    batch.read_rows("project", &tables.take(&["projects"]), |batch, row| {
        let (name, now) = (row.require("name")?, batch.options.now);
        if let Some(project) = batch.projects.project(&name) {
            (project.description, project.persistent) =
                (row.text("description"), row.flag("persistent_memories"));
            project.created_at = row.time("created_at")?.or(Some(now));
            row.text("path").inspect(|folder| project.claim(folder));
        }
        known.projects.insert(row.require("id")?, batch.projects.named(&name));
        Ok(())
    });
    batch.read_rows("entity", &tables.take(&["entities"]), |batch, row| {
        let home = known.home(batch, row)?;
        let (name, type_name, at) =
            (row.require("name")?, row.require("kind")?, row.time("created_at")?);
        let entity = batch.add_entity(home, &name, &type_name, row.inner("properties").0, at)?;
        known.entities.insert(row.require("id")?, entity);
        Ok(())
    });
    memories(&mut tables, &known, batch);
    batch.read_rows("relationship", &tables.take(&["relationships"]), |batch, row| {
        let (from, to) = (known.entity(row, "from_entity")?, known.entity(row, "to_entity")?);
        batch.add_edge(from, &row.require("relation")?, to, row.inner("properties").0, None)
    });
    let mut sessions = tables.take(&["sessions"]);
    sessions.sort_by_key(|row| row.time("started_at").ok());
    batch.read_rows("session", &sessions, |batch, row| session(batch, row, &known));
    Ok(())
}

/// An update made a new row, which names the first of its chain.
fn memories(tables: &mut Tables, known: &Known, batch: &mut ImportBatch) {
    let mut rows = tables.take(&["memories"]);
    rows.sort_by_key(|row| {
        (row.number("version").map(|version| version as u64), row.time("created_at").ok())
    });
    let first_of = |row: &Row| row.text("version_of").or(row.text("id")).unwrap_or_default();
    let firsts: HashMap<_, _> =
        rows.iter().filter_map(|row| Some((row.text("id")?, first_of(row)))).collect();
    let replaced_by = |row: &Row| firsts.get(&row.text("supersedes")?);
    let superseded: HashSet<_> = rows.iter().filter_map(replaced_by).collect();
    let links = grouped(tables.take(&["memory_entities"]), "memory_id");
    let chains = rows.iter().into_group_map_by(|row| first_of(row));
    let heads = rows.iter().filter(|row| std::ptr::eq(chains[&first_of(row)][0], *row));
    batch.read_rows("memory", heads, |batch, head| {
        let first = first_of(head);
        let (chain, mut versions) = (&chains[&first], Vec::new());
        let linked = chain.iter().filter_map(|row| links.get(&row.text("id")?)).flatten();
        let entities = linked.filter_map(|link| known.entity(link, "entity_id").ok());
        let about: Vec<_> = entities.map(|entity| entity.name).collect();
        let replaced = chain.iter().filter_map(|row| replaced_by(row)).find(|old| **old != first);
        for row in chain {
            let mut draft = version(batch, row, known)?;
            let memory = &mut draft.memory;
            memory.text.about.clone_from(&about);
            memory.supersedes.extend(replaced.map(|old| former::memory_id(old)));
            if row.flag("obsolete") {
                let why = if superseded.contains(&first) { "Superseded" } else { "Obsolete" };
                memory.deleted_at = row.time("updated_at")?.max(Some(memory.updated_at));
                memory.delete_reason = Some(format!("{why} in Epimneme"));
            }
            versions.push(draft);
        }
        batch.add_with_history(versions).map(drop)
    });
}

fn version(batch: &mut ImportBatch, row: &Row, known: &Known) -> Result<Draft> {
    let mut draft = batch.draft(row.require("content")?);
    let memory = &mut draft.memory;
    memory.kind = row.text("kind").and_then(|kind| Kind::from_name(&kind)).unwrap_or_default();
    (memory.text.title, memory.text.tags, memory.pinned) =
        (row.text("subject"), row.list("tags"), row.flag("pinned"));
    let confidence = row.number("confidence").filter(|confidence| *confidence != 1.0);
    memory.text.metadata.extend(confidence.map(|value| ("confidence".to_owned(), value.into())));
    memory.created_by.session = row.text("session_id").map(|id| former::session_id(&id));
    (draft.used_at, draft.uses) =
        (row.time("last_accessed")?, row.number("access_count").unwrap_or_default() as u32);
    draft.home = known.home(batch, row)?;
    // Its `updated_at` is also set by reads.
    draft.set_times(row.time("created_at")?, None);
    draft.set_former_id(&row.require("id")?);
    Ok(draft)
}

fn session(batch: &mut ImportBatch, row: &Row, known: &Known) -> Result<()> {
    let (id, home, ended_at) =
        (former::session_id(&row.require("id")?), known.home(batch, row)?, row.time("ended_at")?);
    let started_at = row.time("started_at")?.unwrap_or(batch.options.now);
    let mut checkpoint = |stage: &str| {
        let Some(text) = row.text(stage) else { return Ok(None) };
        let mut draft = Draft { home: home.clone(), ..batch.draft(text) };
        (draft.memory.kind, draft.memory.created_by.session) = (Kind::Checkpoint, Some(id.clone()));
        draft.memory.id = former::memory_id(&format!("{id} {stage}"));
        draft.memory.text.details.insert("stage".to_owned(), stage.into());
        draft.set_times(ended_at.or(Some(started_at)), None);
        batch.add(draft).map(Some)
    };
    let (summary, handoff, by) =
        (checkpoint("summary")?, checkpoint("handoff")?, Provenance::default());
    batch.link(Exported::Session {
        id,
        home,
        task: row.text("task"),
        path: None,
        by,
        started_at,
        ended_at,
        summary,
        handoff,
    })
}
