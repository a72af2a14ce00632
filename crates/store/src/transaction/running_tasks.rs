//! Makes a task take effect at once for readers. What it has yet to trash or erase reads as being in
//! the trash, and a project holds what is yet to be merged into it.
//!
//! Queries must therefore use these conditions, never `deleted_at` alone. With no task running, they
//! are the plain test of `deleted_at`. Each takes the alias of a `memories` row.

use std::rc::Rc;

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;

use super::reader::{Reader, RunningTasks};
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet, Record, Task, TaskId, Work};
use crate::sql::{Row, in_projects, is_among, params, shared_key, user_key};

impl Reader<'_> {
    /// Lists the oldest first.
    pub fn running_tasks(&self) -> Result<RunningTasks> {
        if let Some(tasks) = self.task_cache.borrow().clone() {
            return Ok(tasks);
        }
        let sql = "SELECT id, task FROM tasks WHERE task IS NOT NULL ORDER BY id";
        let read = |row: &Row<'_>| Ok((row.get("id")?, self.codec.open_json(row.get("task")?)?));
        let tasks = self.sql.all(sql, &[], read)?;
        Ok(Rc::clone(self.task_cache.borrow_mut().insert(tasks.into())))
    }

    /// A memory is live if it is outside the trash.
    pub(crate) fn is_live_sql(&self, alias: &str) -> Result<String> {
        Ok(match self.is_pending_sql(alias, Work::removes)? {
            Some(is_pending) => format!("{alias}.deleted_at IS NULL AND NOT {is_pending}"),
            None => format!("{alias}.deleted_at IS NULL"),
        })
    }

    /// Tests whether `memories m` is live and in one of the projects.
    pub(crate) fn is_live_in_sql(&self, projects: &ProjectSet) -> Result<String> {
        Ok(format!("{} AND {}", self.is_live_sql("m")?, in_projects("m.project_id", projects)))
    }

    pub(crate) fn is_in_trash_sql(&self, alias: &str) -> Result<String> {
        Ok(match self.is_pending_sql(alias, Work::removes)? {
            Some(is_pending) => format!("({alias}.deleted_at IS NOT NULL OR {is_pending})"),
            None => format!("{alias}.deleted_at IS NOT NULL"),
        })
    }

    pub(crate) fn is_not_being_purged_sql(&self, alias: &str) -> Result<String> {
        let is_pending = self.is_pending_sql(alias, Work::erases)?;
        Ok(is_pending.map_or_else(|| "1 = 1".to_owned(), |is_pending| format!("NOT {is_pending}")))
    }

    pub fn is_being_purged(&self, memory: MemoryKey) -> Result<bool> {
        self.is_pending(memory, Work::erases)
    }

    /// Whether a task has yet to trash or erase the memory.
    pub fn is_awaiting_trash(&self, memory: MemoryKey) -> Result<bool> {
        self.is_pending(memory, Work::removes)
    }

    /// Whether a task may have yet to trash something in these projects, a private part of them included.
    pub(crate) fn is_trashing_in(&self, projects: &ProjectSet) -> Result<bool> {
        let reaches = |task: &Task| {
            let is_reached =
                |own: &ProjectKey| task.projects.iter().any(|key| key.shared() == own.shared());
            matches!(task.work, Work::PurgeUser(_))
                || projects.keys().is_none_or(|keys| keys.iter().any(is_reached))
        };
        Ok(self.running_tasks()?.iter().any(|(_, task)| task.work.removes() && reaches(task)))
    }

    /// Gives the records that a task has yet to trash the time and the reason that they will get.
    pub(crate) fn mark_awaiting_trash(&self, records: &mut [Record]) -> Result<()> {
        for (id, task) in self.running_tasks()?.iter().filter(|(_, task)| task.work.removes()) {
            let among = is_among("m.id", records.iter().map(|record| record.key));
            let is_target = is_target_sql("m", *id, task);
            let sql = format!("SELECT m.id FROM memories m WHERE {among} AND {is_target}");
            let pending: Vec<MemoryKey> = self.sql.values(&sql, &[])?;
            for Record { key, memory, .. } in &mut *records {
                if memory.deleted_at.is_none() && pending.contains(key) {
                    memory.deleted_at = Some(task.started_at);
                    memory.delete_reason = task.work.delete_reason();
                }
            }
        }
        Ok(())
    }

    /// Adds the projects that are being merged into these.
    pub(crate) fn with_merging(&self, projects: &ProjectSet) -> Result<ProjectSet> {
        let Some(own) = projects.keys() else { return Ok(projects.clone()) };
        let tasks = self.running_tasks()?;
        let merging =
            tasks.iter().cartesian_product(own).filter_map(|((_, task), key)| match task.work {
                Work::MergeProject { from, into } if into == key.shared() => {
                    Some(from.with_user(key.user()))
                }
                _ => None,
            });
        Ok(ProjectSet::Only(own.iter().copied().chain(merging).collect()))
    }

    /// Adds the project that this one is being merged with, in either direction.
    pub(crate) fn with_merge_partner(&self, project: ProjectKey) -> Result<Vec<ProjectKey>> {
        let tasks = self.running_tasks()?;
        let merge = tasks.iter().find(|(_, task)| {
            matches!(task.work, Work::MergeProject { .. })
                && task.projects.contains(&project.shared())
        });
        let both = merge.into_iter().flat_map(|(_, task)| &task.projects);
        Ok(both.map(|key| key.with_user(project.user())).chain([project]).unique().collect())
    }

    fn is_pending(&self, memory: MemoryKey, matches: fn(&Work) -> bool) -> Result<bool> {
        let Some(is_pending) = self.is_pending_sql("m", matches)? else { return Ok(false) };
        let sql = format!("SELECT 1 FROM memories m WHERE m.id = ?1 AND {is_pending}");
        self.sql.exists(&sql, params![memory])
    }

    /// Tests whether a matching task has yet to reach the memory. Returns `None` if none is running.
    fn is_pending_sql(&self, alias: &str, matches: fn(&Work) -> bool) -> Result<Option<String>> {
        let tasks = self.running_tasks()?;
        let tasks = tasks.iter().filter(|(_, task)| matches(&task.work));
        let tests: Vec<_> = tasks.map(|(id, task)| is_target_sql(alias, *id, task)).collect();
        Ok((!tests.is_empty()).then(|| format!("({})", tests.join(" OR "))))
    }
}

/// A memory that has a new version since it was selected is no longer a target of the task.
fn is_target_sql(alias: &str, TaskId(id): TaskId, task: &Task) -> String {
    let column = format!("{alias}.project_id");
    match task.work {
        Work::TrashProject(project) | Work::PurgeProject(project) => {
            format!("{} = {}", shared_key(&column), project.0)
        }
        Work::PurgeUser(user) => format!("{} = {}", user_key(&column), user.0),
        _ => format!(
            "(SELECT 1 FROM task_memories t WHERE t.task_id = {id} AND t.memory_id = {alias}.id AND t.version = {alias}.version) IS NOT NULL"
        ),
    }
}
