//! The steps of a task on many memories: a selection, or a project that is trashed, restored, merged or
//! erased. Each step does what its budget allows, and returns true if nothing is left.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;

use crate::error::{Result, StoreError};
use crate::model::{EntityKey, ProjectKey, ProjectSet, Record, TaskId, UserKey};
use crate::sql::{in_projects, params};
use crate::transaction::{Reader, Writer};

const READ_BATCH: usize = 64;

impl Reader<'_> {
    /// How many of the projects' memories went to the trash at this time.
    pub fn count_trashed_at(&self, projects: &ProjectSet, time: Timestamp) -> Result<u64> {
        let within = in_projects("project_id", projects);
        let sql = format!("SELECT COUNT(*) FROM memories WHERE {within} AND deleted_at = ?1");
        self.sql.value(&sql, params![time])
    }
}

impl Writer<'_> {
    /// Visits the memories that a task has listed. `visit` is told whether each is still at the version
    /// that was selected, and returns false if it has not finished with it.
    pub fn each_task_memory<E: From<StoreError>>(
        &self,
        id: TaskId,
        mut visit: impl FnMut(Record, bool) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let select = "SELECT memory_id, version FROM task_memories WHERE task_id = ?1 ORDER BY memory_id LIMIT ?2";
        loop {
            let listed = self.sql.all(select, params![id, READ_BATCH], |row| {
                Ok((row.get("memory_id")?, row.get::<u32>("version")?))
            })?;
            for &(key, version) in &listed {
                if !self.try_reserve() {
                    return Ok(false);
                }
                if let Some(record) = self.memories([key])?.pop() {
                    let is_as_selected = record.memory.version == version;
                    if !visit(record, is_as_selected)? {
                        return Ok(false);
                    }
                }
                let sql = "DELETE FROM task_memories WHERE task_id = ?1 AND memory_id = ?2";
                self.sql.execute(sql, params![id, key])?;
            }
            if listed.len() < READ_BATCH {
                return Ok(true);
            }
        }
    }

    pub fn trash_some_of(&self, project: ProjectKey) -> Result<bool> {
        each_part(self.parts_of(project)?, |ProjectKey(project)| {
            // PostgreSQL follows the index only if it is asked for that index's whole order.
            let live =
                format!("project_id = {project} AND deleted_at IS NULL ORDER BY deleted_at, at");
            self.each_memory_where(&live, |record| self.complete_trashing(&record).map(|_| true))
        })
    }

    /// `restore` is given the memories that went to the trash at `time`, and must take each out of it.
    pub fn restore_some_of<E: From<StoreError>>(
        &self,
        project: ProjectKey,
        time: Timestamp,
        mut restore: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (time, is_kept) = (time.as_microsecond(), self.is_not_being_purged_sql("m")?);
        each_part(self.parts_of(project)?, |ProjectKey(project)| {
            // Given an equality, PostgreSQL would walk the index of times, past all that is restored already.
            let trashed = format!(
                "project_id = {project} AND deleted_at BETWEEN {time} AND {time} AND {is_kept} ORDER BY deleted_at, at"
            );
            self.each_memory_where(&trashed, |record| restore(record).map(|()| true))
        })
    }

    /// Makes the names and folders of `from` lead to `into`.
    pub fn start_merge(&self, from: ProjectKey, into: ProjectKey) -> Result<()> {
        self.identities(from)?.iter().try_for_each(|identity| self.add_identity(into, identity))?;
        self.sql.execute("DELETE FROM project_identities WHERE project_id = ?1", params![from])?;
        let sql = "UPDATE clones SET project_id = ?2 WHERE project_id = ?1";
        self.sql.execute(sql, params![from, into])?;
        self.sql.execute("UPDATE projects SET name_key = NULL WHERE id = ?1", params![from])
    }

    /// Moves all that `from` holds, history included, and then removes it.
    pub fn merge_some_of(&self, from: ProjectKey, into: ProjectKey) -> Result<bool> {
        each_part(self.parts_of(from)?, |from| match from.user() {
            // This user is being erased.
            Some(user) if self.user(user)?.is_none() => self.purge_part(from),
            user => self.merge_part(from, self.register_part(into, user)?),
        })
    }

    fn merge_part(&self, from: ProjectKey, into: ProjectKey) -> Result<bool> {
        let relocate = |record| self.relocate(record, into).map(|()| true);
        let of = |table: &str| format!("SELECT id FROM {table} WHERE project_id = {}", from.0);
        // Threads are moved one at a time, so that their messages stay in order.
        let move_thread = |thread| -> Result<_> {
            let messages = format!("thread_id = {thread} ORDER BY position");
            let is_empty = self.each_memory_where(&messages, relocate)?;
            if is_empty {
                self.sql.execute("DELETE FROM threads WHERE id = ?1", params![thread])?;
            }
            Ok(is_empty)
        };
        let move_rows = |table: &str, key: &str| {
            self.repeat_within_budget(&format!(
                "UPDATE {table} SET project_id = {} WHERE ({key}) IN (
                    SELECT {key} FROM {table} WHERE project_id = {} LIMIT 16) RETURNING 1",
                into.0, from.0
            ))
        };
        let memories = format!("project_id = {} ORDER BY deleted_at, at", from.0);
        let move_edge = |id| self.move_edge_to_project(id, into).map(|()| true);
        let move_entity = |id| self.move_entity_to_project(EntityKey(id), into);
        let is_empty = self.each_id(&of("threads"), move_thread)?
            && self.each_memory_where(&memories, relocate)?
            && self.each_id(&of("edges"), move_edge)?
            && self.each_id(&of("entities"), move_entity)?
            && move_rows("past_versions", "memory_id, version")?
            && move_rows("sessions", "id")?
            && move_rows("session_logs", "id")?
            && move_rows("linked_folders", "id")?
            && move_rows("reflections", "id")?;
        self.remove_project_if(is_empty, from)
    }

    /// Erases the project and all that it holds. A memory that was moved out loses the versions that
    /// it had here.
    pub fn purge_some_of(&self, project: ProjectKey) -> Result<bool> {
        each_part(self.parts_of(project)?, |part| self.purge_part(part))
    }

    /// Erases all that is private to the user, and the private versions of what they have shared since.
    pub fn purge_some_private(&self, user: UserKey) -> Result<bool> {
        Ok(self.drop_some_findings(user)?
            && each_part(self.private_parts(user)?, |part| self.purge_part(part))?)
    }

    fn purge_part(&self, project: ProjectKey) -> Result<bool> {
        let own = format!("project_id = {}", project.0);
        let erase_a_version = |memory| -> Result<_> {
            let sql = "SELECT version FROM past_versions WHERE memory_id = ?1 AND project_id + 0 = ?2 LIMIT 1";
            let version = self.sql.optional_value(sql, params![memory, project])?;
            version.map_or(Ok(()), |version| self.erase_version(MemoryKey(memory), version))?;
            Ok(true)
        };
        let delete_rows = |table| self.delete_in_steps(table, &own, 100);
        let memories = format!("{own} ORDER BY deleted_at, at");
        let entities = format!("SELECT id FROM entities WHERE {own}");
        let versions = format!("SELECT memory_id FROM past_versions WHERE {own}");
        let is_empty = self.each_memory_where(&memories, |record| self.purge(&record))?
            && delete_rows("edges")?
            && self.each_id(&entities, |id| self.delete_entity_in_steps(EntityKey(id)))?
            && self.each_id(&versions, erase_a_version)?
            && self.each_id(&format!("SELECT id FROM session_logs WHERE {own}"), |id| {
                self.delete_log(id).map(|()| true)
            })?
            && delete_rows("linked_folders")?
            && delete_rows("sessions")?
            && delete_rows("threads")?;
        self.remove_project_if(is_empty, project)
    }

    fn remove_project_if(&self, is_empty: bool, project: ProjectKey) -> Result<bool> {
        if is_empty {
            let sql = "DELETE FROM project_identities WHERE project_id = ?1";
            self.sql.execute(sql, params![project])?;
            self.remove_clones(project)?;
            self.sql.execute("DELETE FROM projects WHERE id = ?1", params![project])?;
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
            let ids = self.sql.values(&format!("{select} LIMIT {READ_BATCH}"), &[])?;
            if ids.is_empty() {
                return Ok(true);
            }
            for id in ids {
                if !self.try_reserve() || !visit(id)? {
                    return Ok(false);
                }
            }
        }
    }
}

/// Takes `step` on each part in turn, until one is left unfinished.
fn each_part<E>(
    parts: Vec<ProjectKey>,
    mut step: impl FnMut(ProjectKey) -> Result<bool, E>,
) -> Result<bool, E> {
    for part in parts {
        if !step(part)? {
            return Ok(false);
        }
    }
    Ok(true)
}
