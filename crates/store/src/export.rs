//! Reads a whole store as the records of an export, in an order that an import keeps.

use std::collections::HashMap;

use lorekeep_search::MemoryKey;
use lorekeep_types::export::{EntityRef, Exported, ExportedMemory, Home, ProjectRef};
use lorekeep_types::{Memory, Origin};

use crate::reflections::SealedFields as ReflectionFields;
use crate::sql::{Row, params};
use crate::{
    EntityFields, EntityKey, ProjectKey, Reader, Record, Result, Rule, SessionFields, StoreError,
};

const PAGE: i64 = 500;
const VERSIONS_AT_ONCE: u32 = 32;

struct Export<'a, E> {
    reader: &'a Reader<'a>,
    homes: HashMap<ProjectKey, ProjectRef>,
    emit: &'a mut dyn FnMut(Exported) -> Result<(), E>,
}

impl Reader<'_> {
    pub fn export<E: From<StoreError>>(
        &self,
        emit: &mut dyn FnMut(Exported) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut export = Export { reader: self, homes: HashMap::new(), emit };
        export.projects()?;
        self.each_memory(
            &self.sql.memory_keys("SELECT id FROM memories ORDER BY id", &[])?,
            |record| export.memory(record),
        )?;
        export.links()?;
        export.graph()?;
        export.sessions()?;
        export.reflections()
    }
}

impl<E: From<StoreError>> Export<'_, E> {
    fn home(&self, project: ProjectKey) -> Home {
        self.homes.get(&project).cloned()
    }

    /// `sql` selects the rows whose `order` is from `?1` to `?2`. They are taken a range at a time, since
    /// a database may hand over all the rows of a query at once.
    fn rows(
        &mut self,
        (table, order): (&str, &str),
        sql: &str,
        read: impl Fn(&Self, Row<'_>) -> Result<Exported>,
    ) -> Result<(), E> {
        let next = format!("SELECT MIN({order}) FROM {table} WHERE {order} > ?1");
        let mut last = 0;
        while let Some(first) =
            self.reader.sql.one(&next, params![last], |mut row| row.nullable(Row::int::<i64>))?
        {
            last = first + PAGE;
            self.reader
                .sql
                .all(sql, params![first, last], |row| read(self, row))?
                .into_iter()
                .try_for_each(&mut *self.emit)?;
        }
        Ok(())
    }

    fn projects(&mut self) -> Result<(), E> {
        for project in self.reader.projects()? {
            let named = ProjectRef { name: project.name, deleted_at: project.deleted_at };
            self.homes.insert(project.key, named.clone());
            (self.emit)(Exported::Project {
                project: named,
                description: project.description,
                persistent: project.persistent,
                created_at: project.created_at,
                identities: self.reader.identities(project.key)?,
            })?;
        }
        for policy in self.reader.policies()? {
            let (Rule { kind, source, tier, days, action }, home) =
                (policy.rule, policy.project.and_then(|key| self.home(key)));
            (self.emit)(Exported::Policy {
                home,
                every_project: policy.project.is_none(),
                kind,
                source,
                tier,
                days,
                action,
            })?;
        }
        Ok(())
    }

    fn memory(&mut self, record: Record) -> Result<(), E> {
        let (reader, key, version) = (self.reader, record.key, record.memory.version);
        let (standing, mut claims) = (reader.standing(key)?, reader.claims_of(key)?);
        claims.retain(|stored| stored.is_dismissed || stored.claim.origin == Origin::Llm);
        claims.sort_by_key(|stored| (stored.claim.origin == Origin::Llm, stored.claim.statement()));
        let exported = ExportedMemory {
            home: self.home(record.project),
            memory: record.memory,
            asserted_at: record.asserted_at,
            position: record.place.map(|place| place.position),
            used_at: standing.usage.used_at,
            uses: standing.usage.uses,
            stability: standing.usage.stability,
            novelty: standing.novelty,
            claims: claims.into_iter().map(|stored| (stored.claim, stored.is_dismissed)).collect(),
            suggested: reader.reading(key)?,
        };
        (self.emit)(Exported::Memory(exported.into()))?;
        (1..version)
            .step_by(VERSIONS_AT_ONCE as usize)
            .try_for_each(|first| self.versions(key, first))
    }

    fn versions(&mut self, memory: MemoryKey, first: u32) -> Result<(), E> {
        let sql = "SELECT project_id, asserted_at, ended_at, memory FROM past_versions
            WHERE memory_id = ?1 AND version >= ?2 AND version < ?2 + ?3 ORDER BY version";
        let versions =
            self.reader.sql.all(sql, params![memory.0, first, VERSIONS_AT_ONCE], |mut row| {
                let (home, asserted_at, ended_at) =
                    (self.home(ProjectKey(row.int()?)), row.time()?, row.time()?);
                let memory = Memory {
                    project: home.as_ref().map(|home| home.name.clone()),
                    ..self.reader.codec.open_json(row.blob()?)?
                };
                Ok(Exported::Version { home, memory: memory.into(), asserted_at, ended_at })
            })?;
        versions.into_iter().try_for_each(&mut *self.emit)
    }

    fn links(&mut self) -> Result<(), E> {
        let sql =
            "SELECT a.public_id, m.public_id FROM aliases a JOIN memories m ON m.id = a.memory_id
            WHERE a.memory_id BETWEEN ?1 AND ?2 ORDER BY a.memory_id, a.public_id";
        self.rows(("aliases", "memory_id"), sql, |_, mut row| {
            Ok(Exported::Alias { alias: row.id()?, of: row.id()? })
        })?;
        let sql = "SELECT o.public_id, n.public_id, s.recorded_at, s.by_maintenance
            FROM supersessions s JOIN memories o ON o.id = s.old_id JOIN memories n ON n.id = s.new_id
            WHERE s.old_id BETWEEN ?1 AND ?2 ORDER BY s.old_id, s.new_id";
        self.rows(("supersessions", "old_id"), sql, |_, mut row| {
            Ok(Exported::Supersession {
                old: row.id()?,
                new: row.id()?,
                recorded_at: row.time()?,
                by_maintenance: row.flag()?,
            })
        })?;
        let sql = "SELECT e.public_id, l.public_id, c.relation, c.similarity, c.created_at, c.kept, c.left_to_people
            FROM conflicts c JOIN memories e ON e.id = c.earlier_id JOIN memories l ON l.id = c.later_id
            WHERE c.id BETWEEN ?1 AND ?2 ORDER BY c.id";
        self.rows(("conflicts", "id"), sql, |_, mut row| {
            Ok(Exported::Conflict {
                earlier: row.id()?,
                later: row.id()?,
                relation: row.choice()?,
                similarity: row.real()? as f32,
                created_at: row.time()?,
                kept: row.nullable(Row::choice)?,
                left_to_people: row.flag()?,
            })
        })
    }

    fn graph(&mut self) -> Result<(), E> {
        let (codec, names) = (self.reader.codec, std::cell::RefCell::new(HashMap::new()));
        let sql = "SELECT id, project_id, fields, tracked, created_at FROM entities WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        self.rows(("entities", "id"), sql, |export, mut row| {
            let (key, home) = (EntityKey(row.int()?), export.home(ProjectKey(row.int()?)));
            let EntityFields { name, entity_type, aliases, properties } =
                codec.open_json(row.blob()?)?;
            let entity = EntityRef { home, name };
            names.borrow_mut().insert(key, entity.clone());
            Ok(Exported::Entity {
                entity,
                entity_type,
                aliases,
                properties,
                tracked: row.flag()?,
                created_at: row.time()?,
            })
        })?;
        let names = names.into_inner();
        let end = |key| names.get(&key).cloned().ok_or(StoreError::Damaged("an edge's end"));
        let sql = format!("{} WHERE id BETWEEN ?1 AND ?2 ORDER BY id", crate::edges::SELECT);
        self.rows(("edges", "id"), &sql, |export, row| {
            let edge = export.reader.read_edge(row)?;
            Ok(Exported::Edge {
                home: export.home(edge.project),
                from: end(edge.from)?,
                relation: edge.relation,
                to: end(edge.to)?,
                properties: edge.properties,
                created_at: edge.created_at,
                removed_at: edge.removed_at,
                derived: edge.claim.map(|claim| hex::encode(codec.plain_key(claim.0))),
            })
        })
    }

    fn sessions(&mut self) -> Result<(), E> {
        let sql = "SELECT s.fields, s.public_id, s.project_id, s.started_at, s.ended_at, a.public_id, b.public_id
            FROM sessions s LEFT JOIN memories a ON a.id = s.summary_id LEFT JOIN memories b ON b.id = s.handoff_id
            WHERE s.id BETWEEN ?1 AND ?2 ORDER BY s.id";
        self.rows(("sessions", "id"), sql, |export, mut row| {
            let SessionFields { task, path, by } = export.reader.codec.open_json(row.blob()?)?;
            Ok(Exported::Session {
                id: row.text()?.to_owned(),
                home: export.home(ProjectKey(row.int()?)),
                task,
                path,
                by,
                started_at: row.time()?,
                ended_at: row.nullable(Row::time)?,
                summary: row.nullable(Row::id)?,
                handoff: row.nullable(Row::id)?,
            })
        })
    }

    fn reflections(&mut self) -> Result<(), E> {
        let sql = "SELECT id, fields, project_id, created_at, dismissed FROM reflections WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        let cited = "SELECT m.public_id FROM citations c JOIN memories m ON m.id = c.memory_id WHERE c.reflection_id = ?1 ORDER BY m.id";
        self.rows(("reflections", "id"), sql, |export, mut row| {
            let cited =
                export.reader.sql.all(cited, params![row.int::<i64>()?], |mut row| row.id())?;
            let ReflectionFields { topic, written } = export.reader.codec.open_json(row.blob()?)?;
            let (text, evidence) = written.map(|written| (written.text, written.evidence)).unzip();
            Ok(Exported::Reflection {
                home: export.home(ProjectKey(row.int()?)),
                topic,
                cited,
                text,
                evidence: evidence.unwrap_or_default(),
                created_at: row.time()?,
                dismissed: row.flag()?,
            })
        })
    }
}
