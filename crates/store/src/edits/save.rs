//! Adds memories, replaces them with new versions, and moves them.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::Place;
use lorekeep_types::{Memory, Tie};

use super::prepare::{PreparedText, scores_alike};
use crate::error::Result;
use crate::index::NewChunks;
use crate::jobs::JobKind;
use crate::model::{MemoryFields, ProjectKey, Record};
use crate::sql::params;
use crate::transaction::Writer;

impl Writer<'_> {
    pub fn insert(
        &self,
        memory: Memory,
        project: ProjectKey,
        prepared: &PreparedText,
    ) -> Result<(Record, NewChunks)> {
        let place = self.next_place(project, &memory)?;
        let record = self.insert_row(memory, project, place)?;
        let memory = &record.memory;
        self.replace_claims(record.key, Vec::new(), &prepared.claims_for(self, memory))?;
        self.add_lifecycle(&record, prepared.admission_for(memory), None)?;
        self.update_supersessions(&[], &record)?;
        let chunks = self.index_new(&record, prepared.chunks_for(self, &memory.text).as_deref())?;
        Ok((record, chunks))
    }

    /// Writes a new memory and its labels, but nothing that needs its text analysed.
    pub(crate) fn insert_row(
        &self,
        mut memory: Memory,
        project: ProjectKey,
        place: Option<Place>,
    ) -> Result<Record> {
        memory.audience = project.audience();
        let sql = "INSERT INTO memories (public_id, project_id, kind, scope, tier, pinned, importance, version, at,
                asserted_at, expires_at, created_at, updated_at, thread_id, position, repeat_key, fields, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)";
        let key = self.sql.insert(
            sql,
            params![
                &memory.id,
                project,
                memory.kind,
                memory.scope,
                memory.tier,
                memory.pinned,
                memory.importance,
                memory.version,
                memory.at,
                memory.expires,
                memory.created_at,
                memory.updated_at,
                place.map(|place| place.thread),
                place.map(|place| place.position),
                &self.repeat_key(&memory),
                &self.codec.seal_fields(&MemoryFields::of(&memory))?,
                &self.codec.seal(memory.text.content.as_str()),
            ],
        )?;
        let record = Record { key, project, place, asserted_at: memory.at, memory };
        self.count_new(key);
        self.update_labels(None, &record)?;
        self.touch(&record);
        Ok(record)
    }

    /// Makes `next` the current version, out of the trash, and keeps `current` as a past one.
    pub fn replace(
        &self,
        current: &Record,
        mut next: Record,
        prepared: &PreparedText,
    ) -> Result<(Record, NewChunks)> {
        self.uncount(current.key)?;
        self.add_past_version(current, next.memory.updated_at)?;
        let old = &current.memory;
        next.memory.version = old.version + 1;
        (next.memory.deleted_at, next.memory.delete_reason) = (None, None);
        let is_moved =
            (current.project, &old.text.thread) != (next.project, &next.memory.text.thread);
        next.place =
            if is_moved { self.next_place(next.project, &next.memory)? } else { current.place };
        let new = &next.memory;
        let sql = "UPDATE memories SET project_id = ?2, kind = ?3, scope = ?4, pinned = ?5, importance = ?6,
                version = ?7, at = ?8, asserted_at = ?9, expires_at = ?10, updated_at = ?11, thread_id = ?12,
                position = ?13, repeat_key = ?14, fields = ?15, content = ?16, deleted_at = NULL,
                delete_reason = NULL
            WHERE id = ?1";
        self.sql.execute(
            sql,
            params![
                current.key,
                next.project,
                new.kind,
                new.scope,
                new.pinned,
                new.importance,
                new.version,
                new.at,
                next.asserted_at,
                new.expires,
                new.updated_at,
                next.place.map(|place| place.thread),
                next.place.map(|place| place.position),
                &self.repeat_key(new),
                &self.codec.seal_fields(&MemoryFields::of(new))?,
                &self.codec.seal(new.text.content.as_str()),
            ],
        )?;
        if is_moved {
            self.drop_thread_if_empty(current.place)?;
        }
        if next.project != current.project {
            self.move_conflicts_of(current.key, next.project)?;
        }
        if next.asserted_at != current.asserted_at {
            self.reorder_conflicts_of(current.key)?;
        }
        self.update_labels(Some(old), &next)?;
        self.update_supersessions(&old.supersedes, &next)?;
        self.touch(current);
        self.touch(&next);
        self.update_insights(current, &next, prepared)?;
        // An entity that only this memory named would give away what has become private.
        if current.project.user() != next.project.user() {
            old.text.about.iter().try_for_each(|name| self.drop_if_orphan(name))?;
        }
        if !scores_alike(old, new) {
            self.rescore(next.key, prepared.admission_for(new))?;
        }
        let chunks = match self.retire_outdated(current, &next)? {
            true => self.index_again(&next, prepared.chunks_for(self, &new.text).as_deref())?,
            false => Some(Vec::new()),
        };
        Ok((next, chunks))
    }

    fn update_insights(&self, old: &Record, new: &Record, prepared: &PreparedText) -> Result<()> {
        let reads_alike = old.memory.reads_like(&new.memory);
        let is_moved = old.project != new.project;
        if !reads_alike || is_moved {
            self.remove_derived_edges(old)?;
            self.drop_reflections_citing(old.key)?;
        }
        if !reads_alike {
            self.drop_suggestions(old.key)?;
            let claims = prepared.claims_for(self, &new.memory);
            self.replace_claims(new.key, self.claims_of(new.key)?, &claims)
        } else if is_moved || old.memory.deleted_at.is_some() {
            self.add_derived_edges(new)
        } else {
            Ok(())
        }
    }

    /// Gives the current version cues without making another, which would fail the next revision of a
    /// caller who expects this one. The memory must then be embedded again.
    pub fn set_cues(&self, current: &Record, cues: Vec<String>) -> Result<Record> {
        let mut next = current.clone();
        next.memory.text.cues = cues;
        self.overwrite_fields(&next)?;
        self.end_chunks(current, current.memory.version - 1)?;
        let chunks = PreparedText::UNDER_LOCK.chunks_for(self, &next.memory.text);
        self.index_again(&next, chunks.as_deref()).map(|_| next)
    }

    /// Ties the current version afresh, without making another.
    pub fn set_tie(&self, current: &Record, tie: Option<Box<Tie>>) -> Result<Record> {
        let mut next = current.clone();
        next.memory.tie = tie;
        self.overwrite_fields(&next)?;
        self.update_labels(Some(&current.memory), &next)?;
        self.touch(&next);
        Ok(next)
    }

    fn overwrite_fields(&self, record: &Record) -> Result<()> {
        let fields = self.codec.seal_fields(&MemoryFields::of(&record.memory))?;
        self.sql
            .execute("UPDATE memories SET fields = ?2 WHERE id = ?1", params![record.key, &fields])
    }

    /// Records that the memory was said again, without making a version.
    pub fn reassert(&self, memory: MemoryKey, at: Timestamp) -> Result<()> {
        let sql = "UPDATE memories SET asserted_at = ?2 WHERE id = ?1 AND asserted_at < ?2";
        self.sql.execute(sql, params![memory, at])?;
        self.reorder_conflicts_of(memory)
    }

    /// Puts the memory in another project as if it had always been there.
    pub(super) fn relocate(&self, record: Record, project: ProjectKey) -> Result<()> {
        self.uncount(record.key)?;
        self.retire_chunks(&record)?;
        let place = self.next_place(project, &record.memory)?;
        let (thread, position) = place.map(|place| (place.thread, place.position)).unzip();
        let sql =
            "UPDATE memories SET project_id = ?2, thread_id = ?3, position = ?4 WHERE id = ?1";
        self.sql.execute(sql, params![record.key, project, thread, position])?;
        self.move_conflicts_of(record.key, project)?;
        self.touch_project(project);
        self.drop_thread_if_empty(record.place)?;
        if record.memory.deleted_at.is_some() {
            // A task may have yet to trash it, and its job would index it under the old project.
            return self.cancel_job(JobKind::Index, record.key);
        }
        let chunks = PreparedText::UNDER_LOCK.chunks_for(self, &record.memory.text);
        self.index_again(&Record { project, place, ..record }, chunks.as_deref()).map(drop)
    }
}
