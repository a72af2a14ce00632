//! Takes back what maintenance has done.

use lorekeep_store::{Record, RunStep, TaskOutcome};
use lorekeep_types::{Action, Change, MemoryId, Result, Run};

use super::editor::Edit;

impl Edit<'_> {
    /// Undoes a run's steps before the row `before`, last first, while the transaction has room.
    /// Returns whether it has finished.
    pub(crate) fn undo_some(
        &self,
        run: i64,
        before: &mut i64,
        outcome: &mut TaskOutcome,
    ) -> Result<bool> {
        // Undoing a step can change the version that an earlier one expects, so each is read afresh.
        while let Some(step) = self.writer.run_steps(run, *before, 1)?.pop() {
            if !self.writer.try_reserve() {
                return Ok(false);
            }
            *before = step.row;
            let Some(why) = self.undo(&step)? else {
                outcome.changed += 1;
                continue;
            };
            outcome.skipped += 1;
            if outcome.skipped_changes.len() < Run::MAX_CHANGES {
                let change =
                    Change { id: step.memory, action: step.action, reason: why.to_owned() };
                outcome.skipped_changes.push(change);
            }
        }
        Ok(true)
    }

    /// Returns the new version.
    pub(crate) fn add_maintenance_version(&self, current: &Record, next: Record) -> Result<u32> {
        let version = self.add_version(current, next)?.memory.version;
        self.writer.follow_version(&current.memory.id, (current.memory.version, version))?;
        Ok(version)
    }

    /// Stops `successor` from superseding these memories.
    pub(crate) fn release(&self, successor: &Record, superseded: &[MemoryId]) -> Result<()> {
        let mut next = successor.clone();
        next.memory.supersedes.retain(|id| !superseded.contains(id));
        self.add_maintenance_version(successor, next)?;
        // Otherwise the next run would supersede them again.
        for id in superseded {
            if let Some(record) = self.writer.memory(id)? {
                self.writer.mark_conflicts_for_review(record.key)?;
            }
        }
        Ok(())
    }

    /// Returns the reason if the step cannot be undone.
    fn undo(&self, step: &RunStep) -> Result<Option<&'static str>> {
        let writer = self.writer;
        if let Some(reflection) = step.reflection {
            let is_removed = writer.remove_reflection(reflection)?;
            return Ok((!is_removed).then_some("It has been dismissed since."));
        }
        let record = match writer.memory(&step.memory)? {
            Some(record) if !writer.is_being_purged(record.key)? => record,
            _ => return Ok(Some("It has been purged.")),
        };
        let (memory, usage) = (&record.memory, writer.lifecycle(record.key)?.usage);
        let trashed_at = matches!(step.action, Action::Trashed { .. }).then_some(step.taken_at);
        if memory.version != step.version || memory.deleted_at != trashed_at {
            return Ok(Some("It has been edited or forgotten since."));
        }
        if writer.project(record.project)?.is_some_and(|project| project.deleted_at.is_some()) {
            return Ok(Some("Its project is in the trash."));
        }
        match &step.action {
            Action::Demoted { from, to, .. } => {
                if memory.tier != *to || usage.used_at > step.taken_at {
                    return Ok(Some("It has been used, or demoted further, since."));
                }
                writer.set_tier(record.key, *from)?;
            }
            Action::Consolidated { .. } | Action::Resolved { .. } => {
                self.release(&record, superseded_in(&step.action))?;
            }
            Action::Reflected { .. } => {}
            Action::Trashed { .. } | Action::Purged { .. } => {
                self.add_maintenance_version(&record, record.clone())?;
            }
        }
        Ok(None)
    }
}

pub(crate) fn superseded_in(action: &Action) -> &[MemoryId] {
    match action {
        Action::Consolidated { sources } => sources,
        Action::Resolved { outdated } => std::slice::from_ref(outdated),
        _ => &[],
    }
}
