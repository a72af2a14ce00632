//! Writes memories. Each write here also keeps in step all that is derived from them.

use std::ops::ControlFlow;

use jiff::Timestamp;
use lorekeep_search::{Chunk, MemoryKey, Place};
use lorekeep_types::{Choice, Memory};

use crate::records::SealedFields;
use crate::sql::params;
use crate::{JobKind, NewChunks, ProjectKey, Record, Result, Writer};

impl Writer<'_> {
    /// `chunks` are those of its text, if the caller has them.
    pub fn insert(
        &self,
        memory: Memory,
        project: ProjectKey,
        chunks: Option<&[Chunk]>,
    ) -> Result<(Record, NewChunks)> {
        let place = self.next_place(project, &memory)?;
        let (record, chunks) = self.insert_at(memory, project, place, chunks)?;
        self.add_standing(&record, None)?;
        self.update_supersessions(&[], &record)?;
        Ok((record, chunks))
    }

    /// Without its standing, or what it supersedes.
    pub(crate) fn insert_at(
        &self,
        memory: Memory,
        project: ProjectKey,
        place: Option<Place>,
        chunks: Option<&[Chunk]>,
    ) -> Result<(Record, NewChunks)> {
        let key = self.sql.one(
            "INSERT INTO memories (public_id, project_id, kind, scope, tier, pinned, importance, version, at,
                asserted_at, expires_at, created_at, updated_at, thread_id, position, repeat_key, fields, content)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17) RETURNING id",
            params![
                memory.id.as_str(),
                project.0,
                memory.kind.name(),
                memory.scope.name(),
                memory.tier.name(),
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
                &self.codec.seal_fields(&SealedFields::of(&memory))?,
                &self.codec.seal(memory.text.content.as_str()),
            ],
            |mut row| row.int().map(MemoryKey),
        )?;
        let record = Record { key, project, place, asserted_at: memory.at, memory };
        self.add_claims(&record)?;
        self.update_labels(None, &record)?;
        self.touch(&record);
        let chunks = self.index_new(&record, chunks)?;
        Ok((record, chunks))
    }

    /// Makes `next` the current version, out of the trash, and keeps `current` as a past one.
    pub fn replace(&self, current: &Record, mut next: Record) -> Result<(Record, NewChunks)> {
        self.keep_version(current, next.memory.updated_at)?;
        let old = &current.memory;
        (next.memory.version, next.memory.deleted_at) = (old.version + 1, None);
        next.memory.delete_reason = None;
        let is_moved =
            (current.project, &old.text.thread) != (next.project, &next.memory.text.thread);
        next.place =
            if is_moved { self.next_place(next.project, &next.memory)? } else { current.place };
        let new = &next.memory;
        self.sql.execute(
            "UPDATE memories SET project_id = ?2, kind = ?3, scope = ?4, pinned = ?5, importance = ?6,
                version = ?7, at = ?8, asserted_at = ?9, expires_at = ?10, updated_at = ?11, thread_id = ?12,
                position = ?13, repeat_key = ?14, fields = ?15, content = ?16, deleted_at = NULL,
                delete_reason = NULL
             WHERE id = ?1",
            params![
                current.key.0,
                next.project.0,
                new.kind.name(),
                new.scope.name(),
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
                &self.codec.seal_fields(&SealedFields::of(new))?,
                &self.codec.seal(new.text.content.as_str()),
            ],
        )?;
        if is_moved {
            self.drop_thread_if_empty(current.place)?;
        }
        self.update_labels(Some(old), &next)?;
        self.update_supersessions(&old.supersedes, &next)?;
        [current, &next].into_iter().for_each(|version| self.touch(version));
        self.update_derived(current, &next)?;
        let chunks = self.update_index(current, &next)?;
        Ok((next, chunks))
    }

    fn update_derived(&self, old: &Record, new: &Record) -> Result<()> {
        let (reads_alike, stays) = (old.memory.reads_like(&new.memory), old.project == new.project);
        if !reads_alike || !stays {
            self.unlink(old)?;
            self.drop_reflections_citing(old.key)?;
        }
        if !reads_alike {
            self.drop_reading(old.key)?;
            self.renew_claims(new)
        } else if !stays || old.memory.deleted_at.is_some() {
            self.link(new)
        } else {
            Ok(())
        }
    }

    pub fn reassert(&self, memory: MemoryKey, at: Timestamp) -> Result<()> {
        let sql = "UPDATE memories SET asserted_at = ?2 WHERE id = ?1 AND asserted_at < ?2";
        self.sql.execute(sql, params![memory.0, at])
    }

    pub fn trash(&self, record: &Record, now: Timestamp, reason: Option<&str>) -> Result<()> {
        self.touch(record);
        let reason = reason.map(|reason| self.codec.seal(reason));
        self.sql.execute(
            "UPDATE memories SET deleted_at = ?2, delete_reason = ?3 WHERE id = ?1",
            params![record.key.0, now, reason.as_ref()],
        )?;
        self.cancel_jobs(record.key)?;
        self.unlink(record)?;
        self.retire_chunks(record)
    }

    /// Erases the memory with all its versions, and everything that was derived from them. False if
    /// there was room for only some of its past versions.
    pub fn purge(&self, record: &Record) -> Result<bool> {
        if record.memory.version > 1 && !self.purge_history(record)? {
            return Ok(false);
        }
        self.touch(record);
        self.retire_chunks(record)?;
        self.cancel_jobs(record.key)?;
        self.unlink(record)?;
        self.drop_reflections_citing(record.key)?;
        for sql in [
            "DELETE FROM vectors WHERE chunk_id IN (SELECT id FROM chunks WHERE memory_id = ?1)",
            "DELETE FROM chunks WHERE memory_id = ?1",
            "DELETE FROM labels WHERE memory_id = ?1",
            "DELETE FROM supersessions WHERE old_id = ?1 OR new_id = ?1",
            "DELETE FROM conflicts WHERE earlier_id = ?1 OR later_id = ?1",
            "DELETE FROM memories WHERE id = ?1",
        ] {
            self.sql.execute(sql, params![record.key.0])?;
        }
        self.drop_thread_if_empty(record.place)?;
        record.memory.text.about.iter().try_for_each(|name| self.drop_if_orphan(name))?;
        Ok(true)
    }

    /// Oldest first, and at least one. True if none is left.
    fn purge_history(&self, record: &Record) -> Result<bool> {
        let mut is_done = true;
        self.each_past_version(record.key, 1..record.memory.version, |past| -> Result<_> {
            self.erase_version(past.key, past.memory.version)?;
            past.memory.text.about.iter().try_for_each(|name| self.drop_if_orphan(name))?;
            is_done = past.memory.version + 1 == record.memory.version || self.take_room();
            Ok(if is_done { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(is_done)
    }

    /// Puts it in another project as if it had always been there.
    pub(crate) fn relocate(&self, record: Record, project: ProjectKey) -> Result<()> {
        self.retire_chunks(&record)?;
        let place = self.next_place(project, &record.memory)?;
        self.sql.execute(
            "UPDATE memories SET project_id = ?2, thread_id = ?3, position = ?4 WHERE id = ?1",
            params![
                record.key.0,
                project.0,
                place.map(|place| place.thread),
                place.map(|place| place.position)
            ],
        )?;
        self.touch_project(project);
        self.drop_thread_if_empty(record.place)?;
        match record.memory.deleted_at {
            // A task may have yet to trash it, and its job would index it under the old project.
            Some(_) => self.cancel_job(JobKind::Index, record.key),
            None => self.index_again(&Record { project, place, ..record }).map(drop),
        }
    }

    /// `None` for a memory that is in no thread.
    fn next_place(&self, project: ProjectKey, memory: &Memory) -> Result<Option<Place>> {
        let Some(thread) = &memory.text.thread else { return Ok(None) };
        self.sql.optional(
            "INSERT INTO threads (project_id, name_key, messages) VALUES (?1, ?2, 1)
             ON CONFLICT (project_id, name_key) DO UPDATE SET messages = threads.messages + 1
             RETURNING id, messages - 1",
            params![project.0, &self.codec.key(&["thread", thread])],
            |mut row| Ok(Place { thread: row.int()?, position: row.int()? }),
        )
    }

    /// For a memory that brings its position with it.
    pub(crate) fn place_at(
        &self,
        project: ProjectKey,
        memory: &Memory,
        position: Option<u32>,
    ) -> Result<Option<Place>> {
        let Some(next) = self.next_place(project, memory)? else { return Ok(None) };
        let position = position.unwrap_or(next.position);
        let sql = "UPDATE threads SET messages = ?2 + 1 WHERE id = ?1 AND messages <= ?2";
        self.sql.execute(sql, params![next.thread, position])?;
        Ok(Some(Place { position, ..next }))
    }

    fn drop_thread_if_empty(&self, place: Option<Place>) -> Result<()> {
        let Some(Place { thread, .. }) = place else { return Ok(()) };
        self.sql.execute(
            "DELETE FROM threads WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM memories WHERE thread_id = ?1)",
            params![thread],
        )
    }
}
