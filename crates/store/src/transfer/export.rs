//! Reads a store as the records of an export, in an order that an import keeps.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow;

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::export::{EntityRef, Exported, ExportedMemory, Hints, Home, ProjectRef};
use lorekeep_types::{Memory, Origin};

use crate::error::{Result, StoreError};
use crate::graph::EntityFields;
use crate::insights::StoredReflection;
use crate::model::{EntityKey, ProjectKey, ProjectSet, Record};
use crate::projects::{RetentionRule, SessionFields};
use crate::sql::{Row, Value, in_projects, is_among, params};
use crate::transaction::Reader;

const RANGE_LENGTH: i64 = 500;

struct Export<'a, E> {
    reader: &'a Reader<'a>,
    /// A record is left out if it is not in these, or refers to something that is not.
    visible: &'a ProjectSet,
    homes: RefCell<HashMap<ProjectKey, Home>>,
    emit: &'a mut dyn FnMut(Exported) -> Result<(), E>,
}

impl Reader<'_> {
    pub fn export<E: From<StoreError>>(
        &self,
        visible: &ProjectSet,
        emit: &mut dyn FnMut(Exported) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = format!(
            "SELECT id FROM memories WHERE {} ORDER BY id",
            in_projects("project_id", visible)
        );
        self.export_with(&self.sql.values(&sql, &[])?, visible, emit)
    }

    pub(super) fn home(&self, key: ProjectKey) -> Result<Home> {
        let whole = self.project(key)?.map(|own| ProjectRef::shared(own.name, own.deleted_at));
        let Some(user) = key.user() else { return Ok(whole) };
        // A user who is being erased has no name any more, but their records must not read as shared.
        let name = self.user(user)?.map(|user| user.name).unwrap_or_default();
        Ok(Some(ProjectRef::private(whole, &name)))
    }

    /// Emits only these memories, but every other record.
    pub(super) fn export_with<E: From<StoreError>>(
        &self,
        memories: &[MemoryKey],
        visible: &ProjectSet,
        emit: &mut dyn FnMut(Exported) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut export = Export { reader: self, visible, homes: RefCell::default(), emit };
        export.projects()?;
        self.each_memory(memories, |record| export.memory(record))?;
        export.links()?;
        export.graph()?;
        export.sessions()?;
        export.reflections()
    }
}

impl<E: From<StoreError>> Export<'_, E> {
    fn home(&self, project: ProjectKey) -> Result<Home> {
        Ok(match self.homes.borrow_mut().entry(project) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.reader.home(project)?).clone(),
        })
    }

    /// Tests whether the rows with these aliases are all visible.
    fn are_visible(&self, aliases: &[&str]) -> String {
        aliases
            .iter()
            .map(|alias| in_projects(&format!("{alias}.project_id"), self.visible))
            .join(" AND ")
    }

    /// A memory may supersede one that is private to somebody else.
    fn without_hidden_ids(&self, mut memory: Memory) -> Result<Memory> {
        for id in std::mem::take(&mut memory.supersedes) {
            if self.reader.memory(&id)?.is_none_or(|old| self.visible.contains(old.project)) {
                memory.supersedes.push(id);
            }
        }
        Ok(memory)
    }

    /// Emits what `read` makes of the rows whose `order` is from `?1` to `?2`. They are taken a range at a
    /// time, since a database may hand over all the rows of a query at once.
    fn each_range(
        &mut self,
        (table, order): (&str, &str),
        mut read: impl FnMut(&Self, &[Value<'_>]) -> Result<Vec<Exported>>,
    ) -> Result<(), E> {
        let next = format!("SELECT MIN({order}) FROM {table} WHERE {order} > ?1");
        let mut last = 0_i64;
        while let Some(first) = self.reader.sql.value::<Option<i64>>(&next, params![last])? {
            last = first + RANGE_LENGTH;
            read(self, params![first, last])?.into_iter().try_for_each(&mut *self.emit)?;
        }
        Ok(())
    }

    fn rows(
        &mut self,
        table: (&str, &str),
        sql: &str,
        mut read: impl FnMut(&Self, &Row<'_>) -> Result<Exported>,
    ) -> Result<(), E> {
        self.each_range(table, |export, range| {
            export.reader.sql.all(sql, range, |row| read(export, row))
        })
    }

    fn projects(&mut self) -> Result<(), E> {
        for project in self.reader.projects()? {
            (self.emit)(Exported::Project {
                project: ProjectRef::shared(project.name, project.deleted_at),
                description: project.description,
                persistent: project.persistent,
                created_at: project.created_at,
                identities: self.reader.identities(project.key)?,
            })?;
        }
        for policy in self.reader.policies()? {
            let RetentionRule { kind, source, tier, days, action } = policy.rule;
            let home = self.home(policy.project.unwrap_or(ProjectKey::GLOBAL))?;
            let every_project = policy.project.is_none();
            let policy = Exported::Policy { home, every_project, kind, source, tier, days, action };
            (self.emit)(policy)?;
        }
        Ok(())
    }

    fn memory(&mut self, record: Record) -> Result<(), E> {
        let (reader, key, version) = (self.reader, record.key, record.memory.version);
        let (lifecycle, mut claims) = (reader.lifecycle(key)?, reader.claims_of(key)?);
        claims.retain(|stored| stored.is_dismissed || stored.claim.origin == Origin::Llm);
        claims.sort_by_key(|stored| (stored.claim.origin == Origin::Llm, stored.claim.statement()));
        let exported = ExportedMemory {
            hints: Hints::default(),
            home: self.home(record.project)?,
            memory: self.without_hidden_ids(record.memory)?,
            asserted_at: record.asserted_at,
            position: record.place.map(|place| place.position),
            used_at: lifecycle.usage.used_at,
            uses: lifecycle.usage.uses,
            stability: lifecycle.usage.stability,
            novelty: lifecycle.novelty,
            claims: claims.into_iter().map(|stored| (stored.claim, stored.is_dismissed)).collect(),
            suggested: reader.suggestions(key)?,
        };
        (self.emit)(Exported::Memory(exported.into()))?;
        reader.each_past_version_with_end(key, 1..version, |past, ended_at| {
            if !self.visible.contains(past.project) {
                return Ok(ControlFlow::Continue(()));
            }
            let (home, asserted_at) = (self.home(past.project)?, past.asserted_at);
            let memory = self.without_hidden_ids(past.memory)?.into();
            (self.emit)(Exported::Version { home, memory, asserted_at, ended_at })
                .map(ControlFlow::Continue)
        })
    }

    fn links(&mut self) -> Result<(), E> {
        let sql = &format!("SELECT a.public_id AS alias, m.public_id FROM aliases a JOIN memories m ON m.id = a.memory_id
            WHERE a.memory_id BETWEEN ?1 AND ?2 AND {} ORDER BY a.memory_id, a.public_id", self.are_visible(&["m"]));
        self.rows(("aliases", "memory_id"), sql, |_, row| {
            Ok(Exported::Alias { alias: row.get("alias")?, of: row.get("public_id")? })
        })?;
        let sql = &format!("SELECT o.public_id AS old, n.public_id AS new, s.recorded_at, s.by_maintenance
            FROM supersessions s JOIN memories o ON o.id = s.old_id JOIN memories n ON n.id = s.new_id
            WHERE s.old_id BETWEEN ?1 AND ?2 AND {} ORDER BY s.old_id, s.new_id", self.are_visible(&["o", "n"]));
        self.rows(("supersessions", "old_id"), sql, |_, row| {
            Ok(Exported::Supersession {
                old: row.get("old")?,
                new: row.get("new")?,
                recorded_at: row.get("recorded_at")?,
                by_maintenance: row.get("by_maintenance")?,
            })
        })?;
        let sql = &format!("SELECT e.public_id AS earlier, l.public_id AS later, c.relation, c.similarity, c.created_at,
                c.kept, c.left_to_people
            FROM conflicts c JOIN memories e ON e.id = c.earlier_id JOIN memories l ON l.id = c.later_id
            WHERE c.id BETWEEN ?1 AND ?2 AND {} ORDER BY c.id", self.are_visible(&["e", "l"]));
        self.rows(("conflicts", "id"), sql, |_, row| {
            Ok(Exported::Conflict {
                earlier: row.get("earlier")?,
                later: row.get("later")?,
                relation: row.get("relation")?,
                similarity: row.get("similarity")?,
                created_at: row.get("created_at")?,
                kept: row.get("kept")?,
                left_to_people: row.get("left_to_people")?,
            })
        })
    }

    fn graph(&mut self) -> Result<(), E> {
        let (codec, mut names) = (self.reader.codec, HashMap::<EntityKey, _>::new());
        let sql = &format!(
            "SELECT id, project_id, fields, tracked, created_at FROM entities
             WHERE id BETWEEN ?1 AND ?2 AND {} ORDER BY id",
            self.are_visible(&["entities"])
        );
        self.rows(("entities", "id"), sql, |export, row| {
            let (key, home) = (row.get("id")?, export.home(row.get("project_id")?)?);
            let EntityFields { name, entity_type, aliases, properties } =
                codec.open_json(row.get("fields")?)?;
            let entity = EntityRef { home, name };
            names.insert(key, entity.clone());
            let (tracked, created_at) = (row.get("tracked")?, row.get("created_at")?);
            Ok(Exported::Entity { entity, entity_type, aliases, properties, tracked, created_at })
        })?;
        let end = |key| names.get(&key).cloned().ok_or(StoreError::Damaged("an edge's end"));
        self.each_range(("edges", "id"), |export, range| {
            let edges = export.reader.edges_where(
                &format!("id BETWEEN ?1 AND ?2 AND {}", export.are_visible(&["edges"])),
                range,
            )?;
            let records = edges.into_iter().map(|edge| {
                Ok(Exported::Edge {
                    home: export.home(edge.project)?,
                    from: end(edge.from)?,
                    relation: edge.relation,
                    to: end(edge.to)?,
                    properties: edge.properties,
                    created_at: edge.created_at,
                    removed_at: edge.removed_at,
                    derived: edge.claim.map(|claim| hex::encode(codec.plain_key(claim.0))),
                })
            });
            records.collect()
        })
    }

    fn sessions(&mut self) -> Result<(), E> {
        let [session, summary, handoff] = ["s", "a", "b"].map(|alias| self.are_visible(&[alias]));
        let sql = &format!(
            "SELECT s.fields, s.public_id, s.project_id, s.started_at, s.ended_at,
                a.public_id AS summary, b.public_id AS handoff
            FROM sessions s LEFT JOIN memories a ON a.id = s.summary_id AND {summary}
             LEFT JOIN memories b ON b.id = s.handoff_id AND {handoff}
            WHERE s.id BETWEEN ?1 AND ?2 AND {session} ORDER BY s.id"
        );
        self.rows(("sessions", "id"), sql, |export, row| {
            let SessionFields { task, path, by } =
                export.reader.codec.open_json(row.get("fields")?)?;
            Ok(Exported::Session {
                id: row.get("public_id")?,
                home: export.home(row.get("project_id")?)?,
                task,
                path,
                by,
                started_at: row.get("started_at")?,
                ended_at: row.get("ended_at")?,
                summary: row.get("summary")?,
                handoff: row.get("handoff")?,
            })
        })
    }

    fn reflections(&mut self) -> Result<(), E> {
        self.each_range(("reflections", "id"), |export, range| {
            let found = export.reader.reflections_where(
                &format!("r.id BETWEEN ?1 AND ?2 AND {} ORDER BY r.id", export.are_visible(&["r"])),
                range,
            )?;
            let record = |reflection: StoredReflection| {
                let cited = is_among("id", &reflection.cited);
                let sql = format!("SELECT public_id FROM memories WHERE {cited} ORDER BY id");
                let (text, evidence) =
                    reflection.written.map(|own| (own.text, own.evidence)).unzip();
                Ok(Exported::Reflection {
                    home: export.home(reflection.project)?,
                    topic: reflection.topic,
                    cited: export.reader.sql.values(&sql, &[])?,
                    text,
                    evidence: evidence.unwrap_or_default(),
                    created_at: reflection.created_at,
                    dismissed: reflection.is_dismissed,
                })
            };
            found.into_iter().map(record).collect()
        })
    }
}
