//! Runs the scheduled jobs on the store as a whole. Of all the servers on a store, one does each.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_store::{BackupReason, ScheduledJob, Writer};
use lorekeep_types::Result;
use lorekeep_types::requests::Maintain;

use super::backups::BackupService;
use crate::base::{Background, Database, Principal, SCRUB_DELAY, after, idempotency, lease};
use crate::services::maintenance::MaintenanceService;

const POLL_INTERVAL: Duration = Duration::from_secs(5);
const DAY: Duration = Duration::from_hours(24);
/// A full disk is not going to be any emptier in a few seconds.
const BACKUP_RETRY_DELAY: Duration = Duration::from_hours(1);

pub(crate) struct Scheduler {
    pub(crate) db: Database,
    pub(crate) maintenance: Arc<MaintenanceService>,
    pub(crate) backups: Arc<BackupService>,
}

impl Scheduler {
    pub(crate) fn start(self, background: &mut Background) -> Result<()> {
        let first = after(self.db.now(), DAY);
        self.db.store.write(|writer| {
            writer.schedule_first(ScheduledJob::BackUp, first)?;
            writer.schedule_first(ScheduledJob::Maintain, first)
        })?;
        background.poll("scheduler", POLL_INTERVAL, self, Self::round).map(drop)
    }

    fn round(&self) -> Result<bool> {
        let Self { db, maintenance, backups } = self;
        let store = &db.store;
        let mut did_any = idempotency::delete_some_old_replies(store, db.now())?;
        did_any |= self.do_if_due(ScheduledJob::Scrub, |now| {
            store.scrub()?;
            // The keyword entries of what was erased may still be on their way out.
            Ok(store.read(|reader| reader.has_stale_entries())?.then(|| after(now, SCRUB_DELAY)))
        })?;
        // The backup comes first, so that it has what maintenance is about to change.
        if backups.has_daily() {
            did_any |= self.do_if_due(ScheduledJob::BackUp, |now| {
                let made = backups
                    .make(BackupReason::Daily, now)
                    .inspect_err(|error| tracing::error!(%error, "the daily backup failed"));
                Ok(Some(after(now, if made.is_ok() { DAY } else { BACKUP_RETRY_DELAY })))
            })?;
        }
        if !maintenance.jobs.is_empty() {
            did_any |= self.do_if_due(ScheduledJob::Maintain, |now| {
                let who = Principal::for_maintenance();
                let run = maintenance.run_jobs(&who, &Maintain::default(), true)?;
                tracing::info!(run = run.id, tally = ?run.tally, "maintained the store");
                // A run that a stop has cut short goes on at the next start.
                Ok(Some(if maintenance.stop.is_stopping() { now } else { after(now, DAY) }))
            })?;
        }
        Ok(did_any)
    }

    /// `work` is given the time, and returns when the job is due again. Returns whether it was due.
    fn do_if_due(
        &self,
        job: ScheduledJob,
        work: impl FnOnce(Timestamp) -> Result<Option<Timestamp>>,
    ) -> Result<bool> {
        let (store, now) = (&self.db.store, self.db.now());
        if !store.read(|reader| reader.is_due(job, now))? {
            return Ok(false);
        }
        let claim = store.write(|writer| writer.claim_scheduled_job(job, now, lease::end(now)))?;
        let Some(claim) = claim else { return Ok(false) };
        let renew = |writer: &Writer<'_>, end| writer.renew_scheduled_job(claim, end);
        let due_again_at = lease::with_renewal(&self.db, renew, || work(now))?;
        store.write(|writer| writer.finish_scheduled_job(claim, due_again_at))?;
        Ok(true)
    }
}
