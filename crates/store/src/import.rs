//! Writes the records of an export. What the store has already is left as it is, so any record can be
//! sent again.

use jiff::Timestamp;
use lorekeep_search::{Chunk, Usage};
use lorekeep_types::export::{EntityRef, Exported, ExportedMemory, Home, ProjectRef};
use lorekeep_types::{Choice, Memory, MemoryId, Origin, Provenance};

use crate::sql::params;
use crate::{
    ClaimKey, EntityFields, EntityKey, Project, ProjectKey, Reader, Record, Result, Rule,
    SessionFields, StoreError, StoredEdge, StoredReflection, Writer, Written,
};

/// What came of one record.
#[derive(Debug)]
pub enum Outcome {
    NewMemory(Box<Record>),
    /// As the store has it.
    KnownMemory(Box<Record>),
    New,
    /// The store has it already, or has since lost or changed what it refers to.
    Skipped,
}

impl From<bool> for Outcome {
    fn from(is_new: bool) -> Self {
        if is_new { Self::New } else { Self::Skipped }
    }
}

impl Reader<'_> {
    fn project_by_ref(&self, wanted: &ProjectRef) -> Result<Option<ProjectKey>> {
        let found = match wanted.deleted_at {
            None => self.project_named(&wanted.name)?,
            Some(_) => self.trashed_projects()?.into_iter().find(|project| {
                (&project.name, project.deleted_at) == (&wanted.name, wanted.deleted_at)
            }),
        };
        Ok(found.map(|project| project.key))
    }

    fn project_once_named(&self, wanted: &ProjectRef) -> Result<Option<Project>> {
        let found = self.project_identified_by(&wanted.name.to_lowercase())?;
        Ok(found.filter(|_| wanted.deleted_at.is_none()))
    }

    /// Fails if the store has no such project.
    pub fn home(&self, home: &Home) -> Result<ProjectKey> {
        let Some(project) = home else { return Ok(ProjectKey::GLOBAL) };
        self.project_by_ref(project)?
            .or(self.project_once_named(project)?.map(|project| project.key))
            .ok_or(StoreError::Lacks("a record names a project that the store does not have"))
    }
}

impl Writer<'_> {
    /// `chunks` are those of its text, if it has one and the caller has them.
    pub fn import(
        &self,
        record: Exported,
        chunks: Option<&[Chunk]>,
        now: Timestamp,
    ) -> Result<Outcome> {
        Ok(match record {
            Exported::Memory(exported) => return self.import_memory(*exported, chunks, now),
            Exported::Project { project, description, persistent, created_at, identities } => {
                let renamed = self.project_once_named(&project)?.filter(|own| own.created_at == created_at);
                let known = self.project_by_ref(&project)?.or(renamed.map(|own| own.key));
                let key = match known {
                    Some(key) => key,
                    None => self.import_project(project, (description, persistent), created_at)?,
                };
                // A folder stays with the project that it leads to here.
                for identity in identities {
                    if self.project_identified_by(&identity)?.is_none() || self.project(key)?.is_some_and(|own| own.deleted_at.is_some()) {
                        self.add_identity(key, &identity)?;
                    }
                }
                known.is_none()
            }
            Exported::Policy { home, every_project, kind, source, tier, days, action } => {
                let (project, rule) = ((!every_project).then(|| self.home(&home)).transpose()?, Rule { kind, source, tier, days, action });
                let is_new = !self.policies()?.iter().any(|policy| (policy.project, &policy.rule) == (project, &rule));
                is_new && self.add_policy(project, rule).map(|_| true)?
            }
            Exported::Version { home, memory, asserted_at, ended_at } => self.import_version(&home, *memory, (asserted_at, ended_at), chunks)?,
            Exported::Alias { alias, of } => match (self.memory(&alias)?, self.memory(&of)?) {
                (None, Some(record)) => self.adds("INSERT INTO aliases (public_id, memory_id) VALUES (?1, ?2)", params![alias.as_str(), record.key.0])?,
                _ => false,
            },
            Exported::Supersession { old, new, recorded_at, by_maintenance } => match self.memory(&old)?.zip(self.memory(&new)?) {
                Some((old, new)) if old.key != new.key && self.names(&new.memory.supersedes, &old)? => self.adds(
                    "INSERT INTO supersessions (old_id, new_id, recorded_at, by_maintenance) VALUES (?1, ?2, ?3, ?4)",
                    params![old.key.0, new.key.0, recorded_at, by_maintenance],
                )?,
                _ => false,
            },
            Exported::Conflict { earlier, later, relation, similarity, created_at, kept, left_to_people } => {
                let Some((earlier, later)) = self.memory(&earlier)?.zip(self.memory(&later)?) else { return Ok(Outcome::Skipped) };
                self.adds(
                    "INSERT INTO conflicts (earlier_id, later_id, relation, similarity, created_at, kept, left_to_people)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                    params![earlier.key.0, later.key.0, relation.name(), f64::from(similarity), created_at, kept.map(|kept| kept.name()), left_to_people],
                )?
            }
            Exported::Entity { entity, entity_type, mut aliases, properties, tracked, created_at } => {
                let project = self.home(&entity.home)?;
                let mut taken = Vec::new();
                for alias in &aliases {
                    taken.push(self.entity_in(project, alias)?.is_some());
                }
                let mut taken = taken.into_iter();
                aliases.retain(|_| taken.next() == Some(false));
                let is_new = self.entity_in(project, &entity.name)?.is_none();
                let mut fields = EntityFields { name: entity.name, entity_type, aliases: Vec::new(), properties };
                aliases.iter().for_each(|alias| fields.add_alias(alias));
                is_new && self.add_entity(project, &fields, tracked, created_at).map(|_| true)?
            }
            Exported::Edge { home, from, relation, to, properties, created_at, removed_at, derived } => {
                let end = |EntityRef { home, name }: &EntityRef| self.entity_in(self.home(home)?, name);
                let Some((from, to)) = end(&from)?.zip(end(&to)?) else { return Ok(Outcome::Skipped) };
                let claim = derived.and_then(|digits| hex::decode(digits).ok()?.try_into().ok()).map(|key| ClaimKey(self.codec.stored_key(key)));
                let edge = StoredEdge { project: self.home(&home)?, from, to, relation, properties, created_at, removed_at, claim };
                !self.has_edge(&edge)? && self.put_edge(&edge).map(|()| true)?
            }
            Exported::Session { id, home, task, path, by, started_at, ended_at, summary, handoff } => {
                let key = |id: Option<MemoryId>| Ok::<_, StoreError>(id.map(|id| self.memory(&id)).transpose()?.flatten().map(|record| record.key.0));
                // No connection here is one of those that it was started on.
                let nobody = self.caller(&Provenance::default(), Some(&id)).on_this_connection;
                self.adds(
                    "INSERT INTO sessions (public_id, project_id, caller_key, connection_key, started_at, ended_at, summary_id, handoff_id, fields)
                     VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8)",
                    params![id.as_str(), self.home(&home)?.0, &nobody, started_at, ended_at, key(summary)?, key(handoff)?, &self.codec.seal_fields(&SessionFields { task, path, by })?],
                )?
            }
            Exported::Reflection { home, topic, cited, text, evidence, created_at, dismissed } => {
                let project = self.home(&home)?;
                let records = cited.iter().map(|id| self.memory(id)).collect::<Result<Option<Vec<_>>>>()?;
                let records = records.filter(|records| records.iter().all(|record| record.project == project));
                let Some(records) = records else { return Ok(Outcome::Skipped) };
                if self.has_reflection(project, &topic, created_at)? {
                    return Ok(Outcome::Skipped);
                }
                let mut cited: Vec<_> = records.iter().map(|record| record.key).collect();
                cited.sort();
                cited.dedup();
                let (id, written) = (self.add_reflection(project, &topic, &cited, created_at)?, text.map(|text| Written { text, evidence }));
                self.update_reflection(&StoredReflection { id, project, topic, written, created_at, is_dismissed: dismissed, cited })?;
                true
            }
        }
        .into())
    }

    /// By its id or by an alias.
    fn names(&self, ids: &[MemoryId], record: &Record) -> Result<bool> {
        let named = ids.iter().map(|id| self.memory(id)).collect::<Result<Vec<_>>>()?;
        Ok(named.into_iter().flatten().any(|named| named.key == record.key))
    }

    /// False if the row is there already.
    fn adds(&self, insert: &str, params: &[crate::sql::Value<'_>]) -> Result<bool> {
        Ok(self
            .sql
            .optional(&format!("{insert} ON CONFLICT DO NOTHING RETURNING 1"), params, |_| Ok(()))?
            .is_some())
    }

    fn import_project(
        &self,
        named: ProjectRef,
        (description, persistent): (Option<String>, bool),
        created_at: Timestamp,
    ) -> Result<ProjectKey> {
        let key = self.sql.one(
            "INSERT INTO projects (created_at) VALUES (?1) RETURNING id",
            params![created_at],
            |mut row| row.int().map(ProjectKey),
        )?;
        self.update_project(&Project {
            key,
            name: named.name,
            description,
            persistent,
            created_at,
            deleted_at: named.deleted_at,
        })?;
        Ok(key)
    }

    /// Also in a project that is in the trash.
    fn entity_in(&self, project: ProjectKey, name: &str) -> Result<Option<EntityKey>> {
        let sql = "SELECT entity_id FROM entity_names WHERE name_key = ?1 AND project_id = ?2";
        self.sql.optional(
            sql,
            params![&self.label_key(&crate::Label::about(name)), project.0],
            |mut row| row.int().map(EntityKey),
        )
    }

    fn import_memory(
        &self,
        exported: ExportedMemory,
        chunks: Option<&[Chunk]>,
        now: Timestamp,
    ) -> Result<Outcome> {
        let ExportedMemory {
            home,
            memory,
            asserted_at,
            position,
            used_at,
            uses,
            stability,
            novelty,
            claims,
            suggested,
        } = exported;
        if let Some(known) = self.memory(&memory.id)? {
            return Ok(Outcome::KnownMemory(known.into()));
        }
        let project = self.home(&home)?;
        let place = self.place_at(project, &memory, position)?;
        // What is in the trash has chunks, for a search as of its time, but nothing in the indexes.
        let live_chunks = if memory.deleted_at.is_some() { Some(&[][..]) } else { chunks };
        let (mut record, _) = self.insert_at(memory, project, place, live_chunks)?;
        self.add_standing(&record, Some(now))?;
        // Most records are of memories that nothing has happened to, and are many.
        if asserted_at != record.asserted_at {
            record.asserted_at = asserted_at;
            self.sql.execute(
                "UPDATE memories SET asserted_at = ?2 WHERE id = ?1",
                params![record.key.0, asserted_at],
            )?;
        }
        let usage = Usage { used_at, uses, stability };
        if usage != Usage::new(record.memory.created_at) {
            self.set_usage(record.key, usage)?;
            self.set_tier(record.key, record.memory.tier)?;
        }
        if novelty != 1.0 {
            self.set_novelty(&record, novelty)?;
        }
        let of_the_llm = claims
            .iter()
            .filter(|(claim, _)| claim.origin == Origin::Llm)
            .map(|(claim, _)| claim.clone());
        self.replace_claims(&record, Vec::new(), of_the_llm.collect())?;
        for (claim, _) in claims.iter().filter(|(_, is_dismissed)| *is_dismissed) {
            let sql = "UPDATE claims SET dismissed = 1 WHERE memory_id = ?1 AND claim_key = ?2 AND origin = ?3";
            self.sql.execute(
                sql,
                params![record.key.0, &self.claim_key(claim).0, claim.origin.name()],
            )?;
        }
        suggested.map_or(Ok(()), |suggested| self.put_reading(record.key, &suggested))?;
        if let Some(deleted_at) = record.memory.deleted_at {
            self.trash(&record, deleted_at, record.memory.delete_reason.as_deref())?;
            self.add_unindexed_chunks(&record, None, chunks)?;
        }
        Ok(Outcome::NewMemory(record.into()))
    }

    fn import_version(
        &self,
        home: &Home,
        memory: Memory,
        (asserted_at, ended_at): (Timestamp, Timestamp),
        chunks: Option<&[Chunk]>,
    ) -> Result<bool> {
        let Some(current) = self.memory(&memory.id)? else { return Ok(false) };
        let is_its_past = current.memory.created_at == memory.created_at
            && memory.version < current.memory.version;
        if !is_its_past || self.past_version(current.key, memory.version)?.is_some() {
            return Ok(false);
        }
        let past = Record { project: self.home(home)?, asserted_at, memory, ..current };
        self.keep_version(&past, ended_at)?;
        self.add_unindexed_chunks(&past, Some(past.memory.version), chunks).map(|()| true)
    }
}
