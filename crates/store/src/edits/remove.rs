//! Moves memories to the trash, and erases them.

use std::ops::ControlFlow;

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Provenance;

use crate::error::Result;
use crate::model::{Record, Task, TaskState, Work};
use crate::sql::params;
use crate::transaction::Writer;

impl Writer<'_> {
    pub fn trash(&self, record: &Record, now: Timestamp, reason: Option<&str>) -> Result<()> {
        self.touch(record);
        self.uncount(record.key)?;
        let reason = reason.map(|reason| self.codec.seal(reason));
        let sql = "UPDATE memories SET deleted_at = ?2, delete_reason = ?3 WHERE id = ?1";
        self.sql.execute(sql, params![record.key, now, reason.as_ref()])?;
        self.cancel_jobs(record.key)?;
        self.remove_derived_edges(record)?;
        self.retire_chunks(record)
    }

    /// Trashes a memory that a task already shows as trashed. Returns whether there was anything to do.
    pub fn complete_trashing(&self, record: &Record) -> Result<bool> {
        let sql = "SELECT 1 FROM memories WHERE id = ?1 AND deleted_at IS NULL";
        match record.memory.deleted_at {
            Some(time) if self.sql.exists(sql, params![record.key])? => {
                self.trash(record, time, record.memory.delete_reason.as_deref()).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Erases the memory with all its versions, and everything that was derived from them. Returns
    /// false if the budget allowed only some of its past versions to be erased.
    pub fn purge(&self, record: &Record) -> Result<bool> {
        if !self.purge_history(record)? {
            return Ok(false);
        }
        self.touch(record);
        self.uncount(record.key)?;
        self.retire_chunks(record)?;
        self.cancel_jobs(record.key)?;
        self.remove_derived_edges(record)?;
        self.drop_reflections_citing(record.key)?;
        let deletions = [
            "DELETE FROM vectors WHERE chunk_id IN (SELECT id FROM chunks WHERE memory_id = ?1)",
            "DELETE FROM chunks WHERE memory_id = ?1",
            "DELETE FROM labels WHERE memory_id = ?1",
            "DELETE FROM supersessions WHERE old_id = ?1 OR new_id = ?1",
            "DELETE FROM conflicts WHERE earlier_id = ?1 OR later_id = ?1",
            "DELETE FROM memories WHERE id = ?1",
        ];
        self.sql.execute_all(&deletions, params![record.key])?;
        self.drop_thread_if_empty(record.place)?;
        record.memory.text.about.iter().try_for_each(|name| self.drop_if_orphan(name))?;
        Ok(true)
    }

    /// If the budget does not cover the memory's whole history, a task hides it and erases the rest.
    pub fn purge_now_or_by_task(
        &self,
        record: &Record,
        by: Provenance,
        now: Timestamp,
    ) -> Result<()> {
        if self.purge(record)? {
            return Ok(());
        }
        self.touch(record);
        let (id, projects) = (self.add_task(now)?, vec![record.project]);
        self.list_for_task(id, &[record.into()])?;
        let task = Task { work: Work::Purge, projects, started_at: now, by, connection: None };
        self.update_task(id, &TaskState { task: Some(task), ..TaskState::default() }, now)
    }

    /// Erases at least one past version, oldest first, and returns whether none is left.
    fn purge_history(&self, record: &Record) -> Result<bool> {
        let mut is_done = true;
        self.each_past_version(record.key, 1..record.memory.version, |past| -> Result<_> {
            self.erase_version(past.key, past.memory.version)?;
            past.memory.text.about.iter().try_for_each(|name| self.drop_if_orphan(name))?;
            is_done = past.memory.version + 1 == record.memory.version || self.try_reserve();
            Ok(if is_done { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(is_done)
    }

    /// Erases a past version, and the chunks that no other version has.
    pub(super) fn erase_version(&self, memory: MemoryKey, version: u32) -> Result<()> {
        let unused = "SELECT c.id FROM chunks c WHERE c.memory_id = ?1 AND ?2 BETWEEN c.first_version AND c.last_version
            AND NOT EXISTS (SELECT 1 FROM past_versions v
                WHERE v.memory_id = ?1 AND v.version BETWEEN c.first_version AND c.last_version)";
        let params = params![memory, version];
        let sql = "DELETE FROM past_versions WHERE memory_id = ?1 AND version = ?2";
        self.sql.execute(sql, params)?;
        self.sql.execute(&format!("DELETE FROM vectors WHERE chunk_id IN ({unused})"), params)?;
        let sql = format!("DELETE FROM chunks WHERE id IN ({unused}) RETURNING length");
        self.budget.spend(self.sql.values::<usize>(&sql, params)?.iter().sum::<usize>() / 10);
        Ok(())
    }
}
