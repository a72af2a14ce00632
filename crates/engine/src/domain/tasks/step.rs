//! Does one step of each kind of task.

use lorekeep_store::{Record, Task, TaskId, TaskState, Work, Writer};
use lorekeep_types::Result;
use lorekeep_types::requests::TagChange;

use crate::base::{Principal, schedule_scrub};
use crate::domain::edit::{Edit, Editor};

/// Does what the transaction has room for, and brings `state` up to date.
pub(super) fn step(
    editor: &Editor,
    writer: &Writer<'_>,
    id: TaskId,
    state: &mut TaskState,
) -> Result<()> {
    let TaskState { task: Some(task), outcome } = state else { return Ok(()) };
    let (who, now) = (Principal::for_task(task), editor.clock.now());
    let edit = || editor.begin(writer, &who);
    let Task { work, projects, .. } = task;
    if work.erases() || matches!(work, Work::DeleteEntity(_)) {
        schedule_scrub(writer, now)?;
    }
    let is_finished = match work {
        Work::Tag(change) => {
            let edit = edit()?;
            writer.each_task_memory(id, |record, is_as_selected| -> Result<_> {
                // A memory that has been moved since may be out of the caller's reach.
                let is_changed = (is_as_selected || projects.contains(&record.project))
                    && tag(&edit, &record, change)?;
                outcome.changed += u64::from(is_changed);
                Ok(true)
            })?
        }
        Work::Trash { .. } => {
            writer.each_task_memory(id, |record, is_as_selected| -> Result<_> {
                outcome.changed += u64::from(is_as_selected && writer.complete_trashing(&record)?);
                Ok(true)
            })?
        }
        Work::Purge => writer.each_task_memory(id, |record, is_as_selected| -> Result<_> {
            let is_gone = is_as_selected && writer.purge(&record)?;
            outcome.changed += u64::from(is_gone);
            // A memory with more left to erase is visited again.
            Ok(is_gone || !is_as_selected)
        })?,
        Work::TrashProject(project) => writer.trash_some_of(*project)?,
        Work::PurgeProject(project) => writer.purge_some_of(*project)?,
        Work::PurgeUser(user) => writer.purge_some_private(*user)?,
        Work::MergeProject { from, into } => writer.merge_some_of(*from, *into)?,
        Work::MergeEntity { from, into } => writer.merge_entity(*from, *into)?,
        Work::DeleteEntity(entity) => writer.delete_entity_in_steps(*entity)?,
        Work::RestoreProject { project, deleted_at } => {
            let edit = edit()?;
            writer.restore_some_of(*project, *deleted_at, |record| {
                edit.add_version(&record, record.clone()).map(drop)
            })?
        }
        Work::UndoRun { run, before } => {
            editor.begin_maintenance(writer, &who)?.undo_some(*run, before, outcome)?
        }
    };
    state.task.take_if(|_| is_finished);
    Ok(())
}

/// Returns false if the memory needs no change, is in the trash, or would have too many tags.
fn tag(edit: &Edit<'_>, record: &Record, change: &TagChange) -> Result<bool> {
    let own = &record.memory.text.tags;
    let tags = change.applied_to(own).ok();
    let tags = tags.filter(|tags| tags != own && record.memory.deleted_at.is_none());
    let Some(tags) = tags else { return Ok(false) };
    let mut next = record.clone();
    next.memory.text.tags = tags;
    edit.add_version(record, next).map(|_| true)
}
