//! Epimneme: its JSON backup, and a dump of its database.

use std::collections::{HashMap, HashSet};

use lorekeep_types::export::{EntityRef, Exported, Home};
use lorekeep_types::{Choice, Kind, Provenance, former};

use crate::haul::Draft;
use crate::input::rows::{Row, Tables, grouped};
use crate::{Haul, Result};

/// By their old ids.
#[derive(Default)]
struct Known {
    projects: HashMap<String, Home>,
    entities: HashMap<String, EntityRef>,
}

impl Known {
    fn home(&self, haul: &mut Haul, row: &Row) -> Result<Home> {
        match row.text("project_id").filter(|id| id != "__global__") {
            Some(id) => self
                .projects
                .get(&id)
                .cloned()
                .ok_or_else(|| "its project is not in the file".into()),
            None => Ok(haul.default_home()),
        }
    }

    fn entity(&self, row: &Row, column: &str) -> Result<EntityRef> {
        self.entities
            .get(&row.require(column)?)
            .cloned()
            .ok_or_else(|| "its entity is not in the file".into())
    }
}

pub(super) fn read(mut tables: Tables, haul: &mut Haul) -> Result<()> {
    haul.formats.insert("Epimneme");
    let mut known = Known::default();
    haul.each("project", &tables.take(&["projects"]), |haul, row| {
        let (name, now) = (row.require("name")?, haul.options.now);
        if let Some(project) = haul.places.project(&name) {
            (project.description, project.persistent) =
                (row.text("description"), row.flag("persistent_memories"));
            project.created_at = row.time("created_at")?.or(Some(now));
            row.text("path").inspect(|folder| project.claim(folder));
        }
        known.projects.insert(row.require("id")?, haul.places.named(&name));
        Ok(())
    });
    haul.each("entity", &tables.take(&["entities"]), |haul, row| {
        let home = known.home(haul, row)?;
        let entity = haul.add_entity(
            home,
            &row.require("name")?,
            &row.require("kind")?,
            row.inner("properties").0,
            row.time("created_at")?,
        )?;
        known.entities.insert(row.require("id")?, entity);
        Ok(())
    });
    memories(&mut tables, &known, haul);
    haul.each("relationship", &tables.take(&["relationships"]), |haul, row| {
        let (from, to) = (known.entity(row, "from_entity")?, known.entity(row, "to_entity")?);
        haul.add_edge(from, &row.require("relation")?, to, row.inner("properties").0, None)
    });
    let mut sessions = tables.take(&["sessions"]);
    sessions.sort_by_key(|row| row.time("started_at").ok());
    haul.each("session", &sessions, |haul, row| session(haul, row, &known));
    Ok(())
}

/// An update made a new row, which names the first of its chain.
fn memories(tables: &mut Tables, known: &Known, haul: &mut Haul) {
    let mut rows = tables.take(&["memories"]);
    rows.sort_by_key(|row| {
        (row.number("version").map(|version| version as u64), row.time("created_at").ok())
    });
    let first_of = |row: &Row| row.text("version_of").or(row.text("id")).unwrap_or_default();
    let firsts: HashMap<_, _> =
        rows.iter().filter_map(|row| Some((row.text("id")?, first_of(row)))).collect();
    let superseded: HashSet<_> =
        rows.iter().filter_map(|row| firsts.get(&row.text("supersedes")?)).collect();
    let (links, mut chains) =
        (grouped(tables.take(&["memory_entities"]), "memory_id"), HashMap::<_, Vec<_>>::new());
    rows.iter().for_each(|row| chains.entry(first_of(row)).or_default().push(row));
    let heads = rows.iter().filter(|row| std::ptr::eq(chains[&first_of(row)][0], *row));
    haul.each("memory", heads, |haul, head| {
        let (chain, mut versions) = (&chains[&first_of(head)], Vec::new());
        for row in chain {
            let mut draft = version(haul, row, known)?;
            let memory = &mut draft.memory;
            let linked = chain.iter().filter_map(|row| links.get(&row.text("id")?)).flatten();
            memory.text.about = linked
                .filter_map(|link| Some(known.entity(link, "entity_id").ok()?.name))
                .collect();
            let replaced = chain
                .iter()
                .filter_map(|row| firsts.get(&row.text("supersedes")?))
                .find(|old| **old != first_of(head));
            memory.supersedes.extend(replaced.map(|old| former::memory_id(old)));
            if row.flag("obsolete") {
                let why =
                    if superseded.contains(&first_of(head)) { "Superseded" } else { "Obsolete" };
                memory.deleted_at = row.time("updated_at")?.max(Some(memory.updated_at));
                memory.delete_reason = Some(format!("{why} in Epimneme"));
            }
            versions.push(draft);
        }
        haul.add_with_history(versions).map(drop)
    });
}

fn version(haul: &mut Haul, row: &Row, known: &Known) -> Result<Draft> {
    let mut draft = haul.draft(row.require("content")?);
    let memory = &mut draft.memory;
    memory.kind = row.text("kind").and_then(|kind| Kind::from_name(&kind)).unwrap_or_default();
    (memory.text.title, memory.text.tags, memory.pinned) =
        (row.text("subject"), row.list("tags"), row.flag("pinned"));
    let confidence = row.number("confidence").filter(|confidence| *confidence != 1.0);
    memory
        .text
        .metadata
        .extend(confidence.map(|confidence| ("confidence".to_owned(), confidence.into())));
    memory.created_by.session = row.text("session_id").map(|id| former::session_id(&id));
    (draft.used_at, draft.uses) =
        (row.time("last_accessed")?, row.number("access_count").unwrap_or_default() as u32);
    draft.home = known.home(haul, row)?;
    // Its `updated_at` is also set by reads.
    draft.dated(row.time("created_at")?, None);
    draft.formerly(&row.require("id")?);
    Ok(draft)
}

fn session(haul: &mut Haul, row: &Row, known: &Known) -> Result<()> {
    let (id, home, ended_at) =
        (former::session_id(&row.require("id")?), known.home(haul, row)?, row.time("ended_at")?);
    let started_at = row.time("started_at")?.unwrap_or(haul.options.now);
    let mut checkpoint = |stage: &str| {
        let Some(text) = row.text(stage) else { return Ok(None) };
        let mut draft = Draft { home: home.clone(), ..haul.draft(text) };
        (draft.memory.kind, draft.memory.created_by.session) = (Kind::Checkpoint, Some(id.clone()));
        draft.memory.id = former::memory_id(&format!("{id} {stage}"));
        draft.memory.text.details.insert("stage".to_owned(), stage.into());
        draft.dated(ended_at.or(Some(started_at)), None);
        haul.add(draft).map(Some)
    };
    let (summary, handoff, by) =
        (checkpoint("summary")?, checkpoint("handoff")?, Provenance::default());
    haul.link(Exported::Session {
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
