//! Writes the records of an export. What the store has already is left as it is, so any record can be
//! sent again.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::aging::Usage;
use lorekeep_search::facts::rate_usefulness;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::export::{EntityRef, Exported, ExportedMemory, Home, ProjectRef};
use lorekeep_types::{Admission, Memory, MemoryId, Origin, Provenance};

use crate::error::{Result, StoreError};
use crate::graph::{EntityFields, StoredEdge};
use crate::index::PreparedChunks;
use crate::insights::{ClaimKey, PreparedClaim, ReflectionText, StoredReflection};
use crate::model::{EntityKey, ProjectKey, Record};
use crate::projects::{Project, RetentionRule, SessionFields};
use crate::sql::{Value, params};
use crate::transaction::{Reader, Store, Writer};

/// What came of importing one record.
#[derive(Debug)]
pub enum ImportOutcome {
    NewMemory(Box<Record>),
    /// The store has the memory already, and this is its own version.
    KnownMemory(Box<Record>),
    New,
    /// The store has the record already, or has since lost or changed what it refers to.
    Skipped,
}

/// A record whose text has been analysed. It is good only for the store that made it.
pub struct PreparedRecord {
    record: Exported,
    analysis: Analysis,
}

/// A past version has only chunks, and a record without text has nothing.
#[derive(Default)]
struct Analysis {
    chunks: PreparedChunks,
    claims: Vec<PreparedClaim>,
    admission: Option<Admission>,
}

impl PreparedRecord {
    pub fn record(&self) -> &Exported {
        &self.record
    }

    /// Gives a memory another id, on which its analysis does not depend.
    pub fn set_id(&mut self, id: MemoryId) {
        if let Exported::Memory(exported) = &mut self.record {
            exported.memory.id = id;
        }
    }
}

impl Store {
    pub fn prepare_import(&self, record: Exported) -> PreparedRecord {
        let mut analysis = Analysis::default();
        if let Exported::Memory(exported) = &record {
            let ExportedMemory { memory, novelty, claims, .. } = &**exported;
            analysis.chunks = self.prepare_chunks(&memory.text);
            analysis.admission = Some(rate_usefulness(&memory.text, memory.kind, *novelty));
            analysis.claims = PreparedClaim::all_of(&self.codec, memory);
            for (claim, _) in claims.iter().filter(|(claim, _)| claim.origin == Origin::Llm) {
                analysis.claims.push(PreparedClaim::new(&self.codec, claim.clone()));
            }
        } else if let Exported::Version { memory, .. } = &record {
            analysis.chunks = self.prepare_chunks(&memory.text);
        }
        PreparedRecord { record, analysis }
    }
}

impl Reader<'_> {
    /// Finds the shared part of the project that a record names, and fails if the store has none such.
    pub fn resolve_project(&self, home: &Home) -> Result<ProjectKey> {
        let Some(project) = &home.as_ref().and_then(ProjectRef::whole) else {
            return Ok(ProjectKey::GLOBAL);
        };
        let unknown = "a record names a project that the store does not have";
        if let Some(found) = self.project_by_ref(project)? {
            return Ok(found);
        }
        let renamed = self.project_once_named(project)?.map(|project| project.key);
        renamed.ok_or(StoreError::InvalidInput(unknown))
    }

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
}

impl Writer<'_> {
    pub fn import(&self, prepared: PreparedRecord, now: Timestamp) -> Result<ImportOutcome> {
        let PreparedRecord { record, analysis } = prepared;
        let is_new = match record {
            Exported::Memory(exported) => return self.import_memory(*exported, &analysis, now),
            Exported::Version { home, memory, asserted_at, ended_at } => {
                self.import_version(&home, *memory, (asserted_at, ended_at), &analysis.chunks)?
            }
            Exported::Project { project, description, persistent, created_at, identities } => {
                self.import_project(project, (description, persistent), created_at, &identities)?
            }
            Exported::Policy { home, every_project, kind, source, tier, days, action } => {
                let project = (!every_project).then(|| self.resolve_project(&home)).transpose()?;
                let rule = RetentionRule { kind, source, tier, days, action };
                let known = self.policies()?;
                let is_new = !known.iter().any(|own| (own.project, &own.rule) == (project, &rule));
                is_new && self.add_policy(project, rule).map(|_| true)?
            }
            Exported::Alias { alias, of } => match self.memory(&of)? {
                Some(record) => self.add_alias(&alias, record.key)?,
                None => false,
            },
            Exported::Supersession { old, new, recorded_at, by_maintenance } => {
                self.import_supersession(&old, &new, recorded_at, by_maintenance)?
            }
            Exported::Conflict {
                earlier,
                later,
                relation,
                similarity,
                created_at,
                kept,
                left_to_people,
            } => {
                let sides = self.key_of(&earlier)?.zip(self.key_of(&later)?);
                let Some((earlier, later)) = sides else { return Ok(ImportOutcome::Skipped) };
                let sql = "INSERT INTO conflicts (earlier_id, later_id, relation, similarity, created_at, kept, left_to_people,
                        earlier_project, later_project)
                    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT project_id FROM memories WHERE id = ?1),
                        (SELECT project_id FROM memories WHERE id = ?2))";
                let row =
                    params![earlier, later, relation, similarity, created_at, kept, left_to_people];
                self.insert_if_absent(sql, row)?
            }
            Exported::Entity { entity, entity_type, aliases, properties, tracked, created_at } => {
                let fields = EntityFields { name: entity.name, entity_type, aliases, properties };
                let project = self.register_home(&entity.home)?;
                self.import_entity(project, fields, tracked, created_at)?
            }
            Exported::Edge {
                home,
                from,
                relation,
                to,
                properties,
                created_at,
                removed_at,
                derived,
            } => {
                let ends = self.entity_by_ref(&from)?.zip(self.entity_by_ref(&to)?);
                let Some((from, to)) = ends else { return Ok(ImportOutcome::Skipped) };
                let claim = derived.and_then(|digits| hex::decode(digits).ok()?.try_into().ok());
                let edge = StoredEdge {
                    project: self.register_home(&home)?,
                    from,
                    to,
                    relation,
                    properties,
                    created_at,
                    removed_at,
                    claim: claim.map(|key| ClaimKey(self.codec.stored_key(key))),
                };
                !self.has_edge(&edge)? && self.put_edge(&edge).map(|()| true)?
            }
            Exported::Session {
                id,
                home,
                task,
                path,
                by,
                started_at,
                ended_at,
                summary,
                handoff,
            } => {
                let key = |id: Option<MemoryId>| id.map_or(Ok(None), |id| self.key_of(&id));
                // No connection to this store is the one that the session was started on.
                let nobody = self.caller_keys(&Provenance::default(), Some(&id)).on_this_connection;
                let project = self.register_home(&home)?;
                let fields = self.codec.seal_fields(&SessionFields { task, path, by })?;
                let (id, summary, handoff) = (id.as_str(), key(summary)?, key(handoff)?);
                let sql = "INSERT INTO sessions (public_id, project_id, caller_key, connection_key, started_at, ended_at,
                        summary_id, handoff_id, fields) VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8)";
                let row =
                    params![id, project, &nobody, started_at, ended_at, summary, handoff, &fields];
                self.insert_if_absent(sql, row)?
            }
            Exported::Reflection { home, topic, cited, text, evidence, created_at, dismissed } => {
                let written = text.map(|text| ReflectionText { text, evidence });
                let project = self.register_home(&home)?;
                self.import_reflection(project, (topic, written), &cited, created_at, dismissed)?
            }
        };
        Ok(if is_new { ImportOutcome::New } else { ImportOutcome::Skipped })
    }

    /// Finds the part of a project that a record names. A user who is new to the store is added.
    pub fn register_home(&self, home: &Home) -> Result<ProjectKey> {
        let name = home.as_ref().and_then(|project| project.private_to.as_deref());
        let user = name.map(|name| self.register_user(name, Timestamp::now())).transpose()?;
        self.register_part(self.resolve_project(home)?, user.map(|user| user.key))
    }

    /// Makes `alias` a further id of the memory, unless it is in use. Returns whether it was added.
    pub fn add_alias(&self, alias: &MemoryId, memory: MemoryKey) -> Result<bool> {
        let sql = "INSERT INTO aliases (public_id, memory_id) VALUES (?1, ?2)";
        Ok(self.memory(alias)?.is_none() && self.insert_if_absent(sql, params![alias, memory])?)
    }

    fn import_memory(
        &self,
        exported: ExportedMemory,
        analysis: &Analysis,
        now: Timestamp,
    ) -> Result<ImportOutcome> {
        if let Some(known) = self.memory(&exported.memory.id)? {
            return Ok(ImportOutcome::KnownMemory(known.into()));
        }
        let ExportedMemory { home, memory, asserted_at, used_at, uses, stability, claims, .. } =
            exported;
        let project = self.register_home(&home)?;
        let place = self.place_at(project, &memory, exported.position)?;
        let mut record = self.insert_row(memory, project, place)?;
        let admission = analysis.admission.expect("`prepare_import` scores every memory");
        self.add_lifecycle(&record, admission, Some(now))?;
        // Most records are of memories that nothing has happened to, so these writes are skipped.
        if asserted_at != record.asserted_at {
            record.asserted_at = asserted_at;
            let sql = "UPDATE memories SET asserted_at = ?2 WHERE id = ?1";
            self.sql.execute(sql, params![record.key, asserted_at])?;
        }
        let usage = Usage { used_at, uses, stability };
        if usage != Usage::new(record.memory.created_at) {
            self.set_usage(record.key, usage)?;
            self.set_tier(record.key, record.memory.tier)?;
        }
        self.replace_claims(record.key, Vec::new(), &analysis.claims)?;
        for (claim, _) in claims.iter().filter(|(_, is_dismissed)| *is_dismissed) {
            let sql = "UPDATE claims SET dismissed = 1 WHERE memory_id = ?1 AND claim_key = ?2 AND origin = ?3";
            let ClaimKey(key) = ClaimKey::of(self.codec, claim);
            self.sql.execute(sql, params![record.key, &key, claim.origin])?;
        }
        if let Some(suggested) = &exported.suggested {
            self.put_suggestions(record.key, suggested)?;
        }
        if let Some(deleted_at) = record.memory.deleted_at {
            self.trash(&record, deleted_at, record.memory.delete_reason.as_deref())?;
            self.add_unindexed_chunks(&record, None, &analysis.chunks)?;
        } else {
            self.index_new(&record, Some(&analysis.chunks))?;
        }
        Ok(ImportOutcome::NewMemory(record.into()))
    }

    fn import_version(
        &self,
        home: &Home,
        memory: Memory,
        (asserted_at, ended_at): (Timestamp, Timestamp),
        chunks: &PreparedChunks,
    ) -> Result<bool> {
        let Some(current) = self.memory(&memory.id)? else { return Ok(false) };
        let is_its_past = current.memory.created_at == memory.created_at
            && memory.version < current.memory.version;
        if !is_its_past || self.past_version(current.key, memory.version)?.is_some() {
            return Ok(false);
        }
        let past = Record { project: self.register_home(home)?, asserted_at, memory, ..current };
        self.add_past_version(&past, ended_at)?;
        self.add_unindexed_chunks(&past, Some(past.memory.version), chunks).map(|()| true)
    }

    fn import_project(
        &self,
        named: ProjectRef,
        (description, persistent): (Option<String>, bool),
        created_at: Timestamp,
        identities: &[String],
    ) -> Result<bool> {
        let renamed = self.project_once_named(&named)?.filter(|own| own.created_at == created_at);
        let known = self.project_by_ref(&named)?.or(renamed.map(|own| own.key));
        let key = match known {
            Some(key) => key,
            None => {
                let sql = "INSERT INTO projects (created_at) VALUES (?1)";
                let key = self.sql.insert(sql, params![created_at])?;
                let ProjectRef { name, deleted_at, .. } = named;
                let new = Project { key, name, description, persistent, created_at, deleted_at };
                self.update_project(&new)?;
                key
            }
        };
        // A folder stays with the project that it leads to here.
        for identity in identities {
            if self.project_identified_by(identity)?.is_none()
                || self.project(key)?.is_some_and(|own| own.deleted_at.is_some())
            {
                self.add_identity(key, identity)?;
            }
        }
        Ok(known.is_none())
    }

    fn import_supersession(
        &self,
        old: &MemoryId,
        new: &MemoryId,
        recorded_at: Timestamp,
        by_maintenance: bool,
    ) -> Result<bool> {
        let Some((old, new)) = self.memory(old)?.zip(self.memory(new)?) else { return Ok(false) };
        // `supersedes` may name the old memory by an alias.
        let named: Vec<_> = new.memory.supersedes.iter().map(|id| self.key_of(id)).try_collect()?;
        let sql = "INSERT INTO supersessions (old_id, new_id, recorded_at, by_maintenance) VALUES (?1, ?2, ?3, ?4)";
        let row = params![old.key, new.key, recorded_at, by_maintenance];
        Ok(old.key != new.key
            && named.contains(&Some(old.key))
            && self.insert_if_absent(sql, row)?)
    }

    /// An alias that another entity has is dropped.
    fn import_entity(
        &self,
        project: ProjectKey,
        mut fields: EntityFields,
        tracked: bool,
        created_at: Timestamp,
    ) -> Result<bool> {
        if self.entity_in(project, &fields.name)?.is_some() {
            return Ok(false);
        }
        for alias in std::mem::take(&mut fields.aliases) {
            if self.entity_in(project, &alias)?.is_none() {
                fields.add_alias(&alias);
            }
        }
        self.add_entity(project, &fields, tracked, created_at).map(|_| true)
    }

    fn import_reflection(
        &self,
        project: ProjectKey,
        (topic, written): (String, Option<ReflectionText>),
        ids: &[MemoryId],
        created_at: Timestamp,
        is_dismissed: bool,
    ) -> Result<bool> {
        let mut cited = Vec::new();
        for id in ids {
            let Some(record) = self.memory(id)?.filter(|record| record.project == project) else {
                return Ok(false);
            };
            cited.push(record.key);
        }
        if self.has_reflection(project, &topic, created_at)? {
            return Ok(false);
        }
        cited.sort();
        cited.dedup();
        let id = self.add_reflection(project, &topic, &cited, created_at)?;
        let reflection =
            StoredReflection { id, project, topic, written, created_at, is_dismissed, cited };
        self.update_reflection(&reflection).map(|()| true)
    }

    fn key_of(&self, id: &MemoryId) -> Result<Option<MemoryKey>> {
        Ok(self.memory(id)?.map(|record| record.key))
    }

    fn entity_by_ref(&self, EntityRef { home, name }: &EntityRef) -> Result<Option<EntityKey>> {
        self.entity_in(self.register_home(home)?, name)
    }

    /// Returns whether the row was added.
    fn insert_if_absent(&self, insert: &str, params: &[Value<'_>]) -> Result<bool> {
        Ok(self.sql.row_count(&format!("{insert} ON CONFLICT DO NOTHING RETURNING 1"), params)? > 0)
    }
}
