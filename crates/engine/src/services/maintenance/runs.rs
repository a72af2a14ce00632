//! Lists what maintenance has done, and undoes it.

use lorekeep_store::{Reader, TaskOutcome, Work};
use lorekeep_types::requests::{Cursor, Paging, ReadRun, UndoRun};
use lorekeep_types::{Change, Error, Permission, Result, Run, Runs, Undone};

use super::service::MaintenanceService;
use crate::base::Principal;
use crate::domain::tasks::NewTask;

impl MaintenanceService {
    pub fn runs(&self, who: &Principal, paging: Paging) -> Result<Runs> {
        who.require(Permission::Admin)?;
        let mut runs = self.db.read(|reader| reader.runs(paging))?;
        let next_cursor =
            paging.cut(&mut runs, |last| Cursor { order: 0, row: last.id.unwrap_or_default() });
        Ok(Runs { runs, next_cursor })
    }

    /// Lists the run's changes, last first.
    pub fn read_run(&self, who: &Principal, ReadRun { run, paging }: ReadRun) -> Result<Run> {
        who.require(Permission::Admin)?;
        let mut run = self.db.read(|reader| -> Result<_> {
            let mut steps = reader.run_steps(run, paging.after.row, paging.fetched())?;
            let next_cursor = paging.cut(&mut steps, |last| Cursor { order: 0, row: last.row });
            let changes =
                steps.into_iter().map(|step| Change::new(step.memory, step.action)).collect();
            Ok(Run { changes, next_cursor, ..find(reader, run)? })
        })?;
        self.hide_private(who, &mut run.changes).map(|()| run)
    }

    /// What has changed since is left as it is.
    pub fn undo_run(&self, who: &Principal, UndoRun { run }: UndoRun) -> Result<Undone> {
        who.require(Permission::Admin)?;
        self.usage.flush()?;
        let started = self.db.commit(who, "undo_run", |writer| {
            if let Some(time) = find(writer, run)?.undone_at {
                return Err(Error::conflict(format!("Run {run} was undone at {time:.0}.")));
            }
            writer.set_audit_subject(run);
            writer.mark_undone(run, self.db.now())?;
            let task = NewTask::new(Work::UndoRun { run, before: i64::MAX }, Vec::new(), 0);
            self.tasks.begin(writer, who, task)
        })?;
        let TaskOutcome { changed, skipped, mut skipped_changes } = self.tasks.finish(started)?;
        self.hide_private(who, &mut skipped_changes)?;
        Ok(Undone { run, undone: changed, skipped, skipped_changes })
    }
}

fn find(reader: &Reader<'_>, run: i64) -> Result<Run> {
    reader.run(run)?.ok_or_else(|| {
        Error::not_found(format!("No run has the id {run}. Runs are kept for 90 days."))
    })
}
