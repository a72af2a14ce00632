//! Makes a task take effect at once for readers: what it has yet to trash or erase reads as being in
//! the trash, and a project has what is yet to be merged into it.
//!
//! With no task running, all of this is the plain test of `deleted_at`.

use lorekeep_search::MemoryKey;

use crate::sql::{is_among, params};
use crate::{ProjectKey, Reader, Record, Result, Task, TaskId, Work};

impl Reader<'_> {
    /// SQL for whether the memory with this alias is outside the trash.
    pub(crate) fn is_live(&self, alias: &str) -> Result<String> {
        Ok(match self.is_awaiting(alias, Work::removes)? {
            Some(is_awaiting) => format!("{alias}.deleted_at IS NULL AND NOT {is_awaiting}"),
            None => format!("{alias}.deleted_at IS NULL"),
        })
    }

    pub(crate) fn is_in_trash(&self, alias: &str) -> Result<String> {
        Ok(match self.is_awaiting(alias, Work::removes)? {
            Some(is_awaiting) => format!("({alias}.deleted_at IS NOT NULL OR {is_awaiting})"),
            None => format!("{alias}.deleted_at IS NOT NULL"),
        })
    }

    pub(crate) fn is_not_being_purged(&self, alias: &str) -> Result<String> {
        let is_awaiting = self.is_awaiting(alias, Work::erases)?;
        Ok(is_awaiting
            .map_or_else(|| "1 = 1".to_owned(), |is_awaiting| format!("NOT {is_awaiting}")))
    }

    pub fn is_being_purged(&self, memory: MemoryKey) -> Result<bool> {
        self.awaits(memory, Work::erases)
    }

    /// Whether a task has yet to trash or erase it.
    pub fn is_awaiting_trash(&self, memory: MemoryKey) -> Result<bool> {
        self.awaits(memory, Work::removes)
    }

    fn awaits(&self, memory: MemoryKey, is_of_sort: fn(&Work) -> bool) -> Result<bool> {
        let Some(is_awaiting) = self.is_awaiting("m", is_of_sort)? else { return Ok(false) };
        self.sql.exists(
            &format!("SELECT 1 FROM memories m WHERE m.id = ?1 AND {is_awaiting}"),
            params![memory.0],
        )
    }

    pub(crate) fn is_trashing_in(&self, projects: Option<&[ProjectKey]>) -> Result<bool> {
        let is_among = |key| projects.is_none_or(|projects| projects.contains(key));
        let tasks = self.running_tasks()?;
        Ok(tasks.iter().any(|(_, task)| task.work.removes() && task.projects.iter().any(is_among)))
    }

    /// Gives those that a task has yet to trash the time and the reason that it will.
    pub(crate) fn mark_awaiting_trash(&self, records: &mut [Record]) -> Result<()> {
        for (id, task) in self.running_tasks()?.iter().filter(|(_, task)| task.work.removes()) {
            let among = is_among("m.id", records.iter().map(|record| record.key.0));
            let sql = format!(
                "SELECT m.id FROM memories m WHERE {among} AND {}",
                is_subject("m", *id, task)
            );
            let awaiting = self.sql.memory_keys(&sql, &[])?;
            for Record { key, memory, .. } in &mut *records {
                if memory.deleted_at.is_none() && awaiting.contains(key) {
                    (memory.deleted_at, memory.delete_reason) =
                        (Some(task.started_at), task.work.reason());
                }
            }
        }
        Ok(())
    }

    /// These projects, and those that are being merged into them.
    pub(crate) fn with_merging(
        &self,
        projects: Option<&[ProjectKey]>,
    ) -> Result<Option<Vec<ProjectKey>>> {
        let Some(own) = projects else { return Ok(None) };
        let tasks = self.running_tasks()?;
        let merging = tasks.iter().filter_map(|(_, task)| match task.work {
            Work::MergeProject { from, into } => own.contains(&into).then_some(from),
            _ => None,
        });
        Ok(Some(own.iter().copied().chain(merging).collect()))
    }

    /// This project, and the one that it is being merged with, either way round.
    pub(crate) fn with_merge_partner(&self, project: ProjectKey) -> Result<Vec<ProjectKey>> {
        let is_its_merge = |task: &&Task| {
            matches!(task.work, Work::MergeProject { .. }) && task.projects.contains(&project)
        };
        let tasks = self.running_tasks()?;
        let merge = tasks.iter().map(|(_, task)| task).find(is_its_merge);
        Ok(merge.map_or_else(|| vec![project], |task| task.projects.clone()))
    }

    /// SQL for whether some task of this sort has yet to reach the memory. `None` if none is running.
    fn is_awaiting(&self, alias: &str, is_of_sort: fn(&Work) -> bool) -> Result<Option<String>> {
        let tasks = self.running_tasks()?;
        let tasks = tasks.iter().filter(|(_, task)| is_of_sort(&task.work));
        let tests: Vec<_> = tasks.map(|(id, task)| is_subject(alias, *id, task)).collect();
        Ok((!tests.is_empty()).then(|| format!("({})", tests.join(" OR "))))
    }
}

/// A memory that has a new version since it was selected is no longer meant.
fn is_subject(alias: &str, TaskId(id): TaskId, task: &Task) -> String {
    match task.work {
        Work::TrashProject(project) | Work::PurgeProject(project) => format!("{alias}.project_id = {}", project.0),
        _ => format!(
            "(SELECT 1 FROM task_memories t
              WHERE t.task_id = {id} AND t.memory_id = {alias}.id AND t.version = {alias}.version) IS NOT NULL"
        ),
    }
}
