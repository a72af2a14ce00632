//! Records tasks. A task's first transaction records it, and from then on it will be finished, whatever
//! becomes of the server.
//!
//! A task on a selection of memories lists them first. Until it is started, that list has no effect.

use itertools::Itertools;
use jiff::Timestamp;

use crate::error::Result;
use crate::model::{SelectedMemory, Task, TaskId, TaskState};
use crate::sql::params;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    pub fn task(&self, id: TaskId) -> Result<TaskState> {
        let sql = "SELECT task, outcome FROM tasks WHERE id = ?1";
        let state = self.sql.optional(sql, params![id], |row| {
            let (task, outcome): (Option<_>, Option<_>) = (row.get("task")?, row.get("outcome")?);
            let outcome = outcome.map(|sealed| self.codec.open_json(sealed)).transpose()?;
            let task = task.map(|sealed| self.codec.open_json(sealed)).transpose()?;
            Ok(TaskState { task, outcome: outcome.unwrap_or_default() })
        });
        Ok(state?.unwrap_or_default())
    }

    /// Finds a task that was finished by then, or was never started.
    pub fn idle_task_before(&self, time: Timestamp) -> Result<Option<TaskId>> {
        let sql = "SELECT MIN(id) FROM tasks WHERE task IS NULL AND updated_at < ?1";
        self.sql.value(sql, params![time])
    }
}

impl Writer<'_> {
    /// The task is started by [`Self::update_task`].
    pub fn add_task(&self, now: Timestamp) -> Result<TaskId> {
        let sql = "INSERT INTO tasks (updated_at) VALUES (?1)";
        self.sql.insert(sql, params![now])
    }

    /// Lists the first few of the memories, and returns the rest.
    pub fn list_for_task<'m>(
        &self,
        id: TaskId,
        memories: &'m [SelectedMemory],
    ) -> Result<&'m [SelectedMemory]> {
        let (first, rest) = memories.split_at(memories.len().min(Task::LIST_BATCH));
        if !first.is_empty() {
            self.budget.spend(first.len());
            let rows = first.iter().map(|own| format!("({},{},{})", id.0, own.key.0, own.version));
            let sql = format!("INSERT INTO task_memories VALUES {}", rows.format(","));
            self.sql.execute(&sql, &[])?;
        }
        Ok(rest)
    }

    pub fn update_task(&self, id: TaskId, state: &TaskState, now: Timestamp) -> Result<()> {
        let task = state.task.as_ref().map(|task| self.codec.seal_json(task)).transpose()?;
        self.task_cache.take();
        let sql = "UPDATE tasks SET updated_at = ?2, task = ?3, outcome = ?4 WHERE id = ?1";
        let outcome = self.codec.seal_json(&state.outcome)?;
        self.sql.execute(sql, params![id, now, task.as_ref(), &outcome])
    }

    /// The task must not be running. Returns false if the budget covered only a part of its list.
    pub fn delete_task(&self, TaskId(id): TaskId) -> Result<bool> {
        let some = format!("SELECT memory_id FROM task_memories WHERE task_id = {id} LIMIT 500");
        let delete = format!(
            "DELETE FROM task_memories WHERE task_id = {id} AND memory_id IN ({some}) RETURNING 1"
        );
        if !self.repeat_within_budget(&delete)? {
            return Ok(false);
        }
        self.task_cache.take();
        self.sql.execute("DELETE FROM tasks WHERE id = ?1", params![id]).map(|()| true)
    }
}
