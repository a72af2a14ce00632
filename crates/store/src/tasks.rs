//! Tasks: changes that are too large for one transaction. The first records the change, and from
//! then on it will be finished, whatever becomes of the server.
//!
//! A task on a selection of memories lists them first. Until it is started, that list has no effect.

use std::rc::Rc;

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::requests::TagChange;
use lorekeep_types::{Change, Provenance};
use serde::{Deserialize, Serialize};

use crate::sql::{Row, params};
use crate::{EntityKey, ProjectKey, Reader, Record, Result, Writer};

const READ_AT_ONCE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(pub(crate) i64);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub work: Work,
    /// Those that it changes.
    pub projects: Vec<ProjectKey>,
    pub started_at: Timestamp,
    pub by: Provenance,
    /// The conversation that it was asked for in.
    pub connection: Option<String>,
}

impl Task {
    /// By one call of [`Writer::list_for_task`].
    pub const LISTED_AT_ONCE: usize = 500;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Tag(TagChange),
    Trash {
        reason: Option<String>,
    },
    Purge,
    TrashProject(ProjectKey),
    PurgeProject(ProjectKey),
    /// Brings back the memories that were trashed at that time.
    RestoreProject {
        project: ProjectKey,
        deleted_at: Timestamp,
    },
    MergeProject {
        from: ProjectKey,
        into: ProjectKey,
    },
    MergeEntity {
        from: EntityKey,
        into: EntityKey,
    },
    DeleteEntity(EntityKey),
    /// Undoes the steps before the row `before`.
    UndoRun {
        run: i64,
        before: i64,
    },
}

impl Work {
    /// Whether it erases memories.
    pub fn erases(&self) -> bool {
        matches!(self, Self::Purge | Self::PurgeProject(_))
    }

    pub fn is_on_a_whole_project(&self) -> bool {
        matches!(
            self,
            Self::TrashProject(_)
                | Self::PurgeProject(_)
                | Self::RestoreProject { .. }
                | Self::MergeProject { .. }
        )
    }

    /// Whether the project will be gone when it is finished.
    pub fn ends_project(&self, key: ProjectKey) -> bool {
        matches!(self, Self::PurgeProject(own) | Self::MergeProject { from: own, .. } if *own == key)
    }

    pub(crate) fn removes(&self) -> bool {
        self.erases() || matches!(self, Self::Trash { .. } | Self::TrashProject(_))
    }

    /// For whoever looks in the trash.
    pub(crate) fn reason(&self) -> Option<String> {
        match self {
            Self::Trash { reason } => reason.clone(),
            Self::TrashProject(_) => Some("Its project was deleted.".to_owned()),
            _ => None,
        }
    }
}

/// What a task has done so far. It holds no text of a memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskOutcome {
    pub changed: u64,
    pub skipped: u64,
    pub skipped_changes: Vec<Change>,
}

/// `task` is `None` once it is finished.
#[derive(Debug, Default)]
pub struct TaskState {
    pub task: Option<Task>,
    pub outcome: TaskOutcome,
}

/// A memory as it was when it was selected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Selected {
    pub key: MemoryKey,
    pub version: u32,
    pub project: ProjectKey,
    pub is_in_trash: bool,
}

impl From<&Record> for Selected {
    fn from(Record { key, project, memory, .. }: &Record) -> Self {
        Self {
            key: *key,
            version: memory.version,
            project: *project,
            is_in_trash: memory.deleted_at.is_some(),
        }
    }
}

pub(crate) type Running = Rc<[(TaskId, Task)]>;

impl Reader<'_> {
    /// Oldest first.
    pub fn running_tasks(&self) -> Result<Running> {
        if let Some(tasks) = self.tasks.borrow().clone() {
            return Ok(tasks);
        }
        let sql = "SELECT id, task FROM tasks WHERE task IS NOT NULL ORDER BY id";
        let tasks = self.sql.all(sql, &[], |mut row| {
            Ok((TaskId(row.int()?), self.codec.open_json(row.blob()?)?))
        })?;
        Ok(Rc::clone(self.tasks.borrow_mut().insert(tasks.into())))
    }

    pub fn task(&self, id: TaskId) -> Result<TaskState> {
        let state = self.sql.optional(
            "SELECT task, outcome FROM tasks WHERE id = ?1",
            params![id.0],
            |mut row| {
                Ok(TaskState {
                    task: row.nullable(|row| self.codec.open_json(row.blob()?))?,
                    outcome: row
                        .nullable(|row| self.codec.open_json(row.blob()?))?
                        .unwrap_or_default(),
                })
            },
        );
        Ok(state?.unwrap_or_default())
    }

    /// One that was finished by then, or was never started.
    pub fn idle_task_before(&self, time: Timestamp) -> Result<Option<TaskId>> {
        let sql = "SELECT MIN(id) FROM tasks WHERE task IS NULL AND updated_at < ?1";
        Ok(self.sql.one(sql, params![time], |mut row| row.nullable(Row::int))?.map(TaskId))
    }
}

impl Writer<'_> {
    /// It is started by [`Self::update_task`].
    pub fn add_task(&self, now: Timestamp) -> Result<TaskId> {
        let sql = "INSERT INTO tasks (updated_at) VALUES (?1) RETURNING id";
        self.sql.one(sql, params![now], |mut row| row.int().map(TaskId))
    }

    /// Lists the first few of them, and returns the rest.
    pub fn list_for_task<'m>(
        &self,
        id: TaskId,
        memories: &'m [Selected],
    ) -> Result<&'m [Selected]> {
        let (first, rest) = memories.split_at(memories.len().min(Task::LISTED_AT_ONCE));
        let rows: Vec<_> = first
            .iter()
            .map(|memory| format!("({},{},{})", id.0, memory.key.0, memory.version))
            .collect();
        if !rows.is_empty() {
            self.budget.spend(rows.len());
            self.sql
                .execute(&format!("INSERT INTO task_memories VALUES {}", rows.join(",")), &[])?;
        }
        Ok(rest)
    }

    pub fn update_task(&self, id: TaskId, state: &TaskState, now: Timestamp) -> Result<()> {
        let task = state.task.as_ref().map(|task| self.codec.seal_json(task)).transpose()?;
        self.tasks.take();
        self.sql.execute(
            "UPDATE tasks SET updated_at = ?2, task = ?3, outcome = ?4 WHERE id = ?1",
            params![id.0, now, task.as_ref(), &self.codec.seal_json(&state.outcome)?],
        )
    }

    /// For one that is not running. True if there was room for all that it had listed.
    pub fn delete_task(&self, TaskId(id): TaskId) -> Result<bool> {
        let some = format!("SELECT memory_id FROM task_memories WHERE task_id = {id} LIMIT 500");
        let delete = format!(
            "DELETE FROM task_memories WHERE task_id = {id} AND memory_id IN ({some}) RETURNING 1"
        );
        if !self.repeat_while_room(&delete)? {
            return Ok(false);
        }
        self.tasks.take();
        self.sql.execute("DELETE FROM tasks WHERE id = ?1", params![id]).map(|()| true)
    }

    /// Visits the memories that a task has listed, while there is room. `visit` is told if one is
    /// still at the version that was selected, and returns false if it has not finished with it.
    /// True if none is left.
    pub fn work_through<E: From<crate::StoreError>>(
        &self,
        id: TaskId,
        mut visit: impl FnMut(Record, bool) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let select = "SELECT memory_id, version FROM task_memories WHERE task_id = ?1 ORDER BY memory_id LIMIT ?2";
        loop {
            let listed = self.sql.all(select, params![id.0, READ_AT_ONCE], |mut row| {
                Ok((MemoryKey(row.int()?), row.int::<u32>()?))
            })?;
            for &(key, version) in &listed {
                if !self.take_room() {
                    return Ok(false);
                }
                if let Some(record) = self.memories([key])?.pop() {
                    let is_as_selected = record.memory.version == version;
                    if !visit(record, is_as_selected)? {
                        return Ok(false);
                    }
                }
                let sql = "DELETE FROM task_memories WHERE task_id = ?1 AND memory_id = ?2";
                self.sql.execute(sql, params![id.0, key.0])?;
            }
            if listed.len() < READ_AT_ONCE {
                return Ok(true);
            }
        }
    }

    /// If there is room for only a part of its history, a task hides it and erases the rest.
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
        let id = self.add_task(now)?;
        self.list_for_task(id, &[record.into()])?;
        let task = Task {
            work: Work::Purge,
            projects: vec![record.project],
            started_at: now,
            by,
            connection: None,
        };
        self.update_task(id, &TaskState { task: Some(task), ..TaskState::default() }, now)
    }

    /// Makes it so that a memory is in the trash, as readers have been told. False if it was before.
    pub fn complete_trashing(&self, record: &Record) -> Result<bool> {
        let sql = "SELECT 1 FROM memories WHERE id = ?1 AND deleted_at IS NULL";
        match record.memory.deleted_at {
            Some(time) if self.sql.exists(sql, params![record.key.0])? => {
                self.trash(record, time, record.memory.delete_reason.as_deref()).map(|()| true)
            }
            _ => Ok(false),
        }
    }
}
