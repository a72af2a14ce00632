//! Moves a memory to the trash, or erases it.

use std::fmt::Display;

use lorekeep_store::{Reader, SelectedMemory, Work};
use lorekeep_types::requests::{Forget, Purge};
use lorekeep_types::{Bulk, Error, Forgotten, LogEvent, Memory, Permission, Result};

use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::tasks::NewTask;

impl MemoryService<'_> {
    /// Moves a memory to the trash. Doing so again changes nothing.
    pub fn forget(&self, who: &Principal, request: Forget) -> Result<Forgotten> {
        who.require(Permission::Delete)?;
        let (request, masked) = self.masker.mask(request);
        let notes = Vec::from_iter(masked.note());
        let locate = |reader: &Reader<'_>| Ok(Some(who.find(reader, &request.id)?.project));
        let forgotten = self.db.commit_in_project(who, "forget", locate, |writer| {
            let (record, now) = (who.find(writer, &request.id)?, self.db.now());
            who.require_to_change(&record)?;
            let Memory { at, deleted_at, version, .. } = record.memory;
            if deleted_at.is_none() {
                writer.trash(&record, now, request.reason.as_deref())?;
            }
            Ok(Forgotten {
                id: record.memory.id,
                version,
                at,
                deleted_at: deleted_at.unwrap_or(now),
                already_deleted: deleted_at.is_some(),
                notes: notes.clone(),
            })
        })?;
        self.logger.record_write(who, LogEvent::Deletion, [&forgotten.id], self.db.now());
        Ok(forgotten)
    }

    /// Erases a memory and its versions for good.
    pub fn purge(&self, who: &Principal, request: Purge) -> Result<Bulk> {
        who.require(Permission::Admin)?;
        let started = self.db.commit(who, "purge", |writer| {
            let record = who.find(writer, &request.id)?;
            who.require_to_change(&record)?;
            check_state(&record.memory.id, record.memory.deleted_at.is_some(), request.in_trash)?;
            writer.touch(&record);
            let selected = [SelectedMemory::from(&record)];
            self.tasks.begin(writer, who, NewTask::on(Work::Purge, &selected, (None, &selected)))
        })?;
        self.tasks.finish(started)?;
        self.db.scrub();
        Ok(Bulk { matched: 1, changed: 1, dry_run: false })
    }
}

/// Refuses to destroy what has gone into the trash, or come out of it, since the caller saw it.
pub(crate) fn check_state(
    name: &impl Display,
    is_in_trash: bool,
    expected: Option<bool>,
) -> Result<()> {
    if expected.is_none_or(|expected| expected == is_in_trash) {
        return Ok(());
    }
    let state = if is_in_trash { "is in the trash" } else { "is not in the trash" };
    Err(Error::conflict(format!("{name} {state}, so nothing was changed. Look at it again.")))
}
