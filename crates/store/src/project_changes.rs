//! The steps of trashing, restoring, merging and erasing a project. Each does what there is room for,
//! and returns true if nothing is left.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;

use crate::sql::params;
use crate::{EntityKey, ProjectKey, Reader, Record, Result, StoreError, Writer};

const READ_AT_ONCE: usize = 64;

impl Reader<'_> {
    /// How many went to the trash at this time.
    pub fn count_trashed_at(&self, project: ProjectKey, time: Timestamp) -> Result<u64> {
        let sql = "SELECT COUNT(*) FROM memories WHERE project_id = ?1 AND deleted_at = ?2";
        self.sql.count(sql, params![project.0, time])
    }
}

impl Writer<'_> {
    pub fn trash_some_of(&self, ProjectKey(project): ProjectKey) -> Result<bool> {
        // PostgreSQL follows the index only if it is asked for that index's whole order.
        let live = format!("project_id = {project} AND deleted_at IS NULL ORDER BY deleted_at, at");
        self.each_memory_where(&live, |record| self.complete_trashing(&record).map(|_| true))
    }

    /// `restore` is given those that went to the trash at `time`, and must take each out of it.
    pub fn restore_some_of<E: From<StoreError>>(
        &self,
        ProjectKey(project): ProjectKey,
        time: Timestamp,
        mut restore: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (time, is_kept) = (time.as_microsecond(), self.is_not_being_purged("m")?);
        // Given an equality, PostgreSQL would walk the index of times, past all that is restored already.
        let trashed = format!(
            "project_id = {project} AND deleted_at BETWEEN {time} AND {time} AND {is_kept} ORDER BY deleted_at, at"
        );
        self.each_memory_where(&trashed, |record| restore(record).map(|()| true))
    }

    /// Makes the names and folders of `from` lead to `into`.
    pub fn start_merge(&self, from: ProjectKey, into: ProjectKey) -> Result<()> {
        self.identities(from)?.iter().try_for_each(|identity| self.add_identity(into, identity))?;
        self.sql
            .execute("DELETE FROM project_identities WHERE project_id = ?1", params![from.0])?;
        self.sql.execute("UPDATE projects SET name_key = NULL WHERE id = ?1", params![from.0])
    }

    /// Moves all that `from` holds, history included, and then removes it.
    pub fn merge_some_of(&self, from: ProjectKey, into: ProjectKey) -> Result<bool> {
        let relocate = |record| self.relocate(record, into).map(|()| true);
        let of = |table: &str| format!("SELECT id FROM {table} WHERE project_id = {}", from.0);
        // A thread at a time, so that its messages stay in order.
        let move_thread = |thread| -> Result<_> {
            let is_empty = self
                .each_memory_where(&format!("thread_id = {thread} ORDER BY position"), relocate)?;
            if is_empty {
                self.sql.execute("DELETE FROM threads WHERE id = ?1", params![thread])?;
            }
            Ok(is_empty)
        };
        let move_rows = |table: &str, key: &str| {
            self.repeat_while_room(&format!(
                "UPDATE {table} SET project_id = {} WHERE ({key}) IN (
                    SELECT {key} FROM {table} WHERE project_id = {} LIMIT 16) RETURNING 1",
                into.0, from.0
            ))
        };
        let is_empty = self.each_id(&of("threads"), move_thread)?
            && self.each_memory_where(
                &format!("project_id = {} ORDER BY deleted_at, at", from.0),
                relocate,
            )?
            && self.each_id(&of("edges"), |edge| {
                self.move_edge_to_project(edge, into).map(|()| true)
            })?
            && self
                .each_id(&of("entities"), |id| self.move_entity_to_project(EntityKey(id), into))?
            && move_rows("past_versions", "memory_id, version")?
            && move_rows("sessions", "id")?
            && move_rows("reflections", "id")?;
        self.remove_if(is_empty, from)
    }

    /// Erases it and all that it holds. A memory that was moved out loses the versions that it had here.
    pub fn purge_some_of(&self, project: ProjectKey) -> Result<bool> {
        let own = format!("project_id = {}", project.0);
        let erase_a_version = |memory| -> Result<_> {
            let sql = "SELECT version FROM past_versions WHERE memory_id = ?1 AND project_id + 0 = ?2 LIMIT 1";
            let version =
                self.sql.optional(sql, params![memory, project.0], |mut row| row.int())?;
            version.map_or(Ok(()), |version| self.erase_version(MemoryKey(memory), version))?;
            Ok(true)
        };
        let delete_rows = |table: &str| {
            let some = format!("SELECT id FROM {table} WHERE {own} LIMIT 100");
            self.repeat_while_room(&format!("DELETE FROM {table} WHERE id IN ({some}) RETURNING 1"))
        };
        let is_empty =
            self.each_memory_where(&format!("{own} ORDER BY deleted_at, at"), |record| {
                self.purge(&record)
            })? && delete_rows("edges")?
                && self.each_id(&format!("SELECT id FROM entities WHERE {own}"), |id| {
                    self.delete_entity_in_steps(EntityKey(id))
                })?
                && self.each_id(
                    &format!("SELECT memory_id FROM past_versions WHERE {own}"),
                    erase_a_version,
                )?
                && delete_rows("sessions")?
                && delete_rows("threads")?;
        self.remove_if(is_empty, project)
    }

    fn remove_if(&self, is_empty: bool, project: ProjectKey) -> Result<bool> {
        if is_empty {
            self.sql.execute(
                "DELETE FROM project_identities WHERE project_id = ?1",
                params![project.0],
            )?;
            self.sql.execute("DELETE FROM projects WHERE id = ?1", params![project.0])?;
        }
        Ok(is_empty)
    }

    fn each_memory_where<E: From<StoreError>>(
        &self,
        condition: &str,
        mut visit: impl FnMut(Record) -> Result<bool, E>,
    ) -> Result<bool, E> {
        self.each_id(&format!("SELECT id FROM memories m WHERE {condition}"), |id| {
            self.memories([MemoryKey(id)])?.pop().map_or(Ok(true), &mut visit)
        })
    }

    /// `visit` must change a row so that `select` finds it no more, or return false to stop.
    fn each_id<E: From<StoreError>>(
        &self,
        select: &str,
        mut visit: impl FnMut(i64) -> Result<bool, E>,
    ) -> Result<bool, E> {
        loop {
            let ids = self
                .sql
                .all(&format!("{select} LIMIT {READ_AT_ONCE}"), &[], |mut row| row.int())?;
            if ids.is_empty() {
                return Ok(true);
            }
            for id in ids {
                if !self.take_room() || !visit(id)? {
                    return Ok(false);
                }
            }
        }
    }
}
