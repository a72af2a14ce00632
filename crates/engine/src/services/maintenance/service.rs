//! Runs maintenance, on request or on schedule: each job is planned and applied in batches.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::Reader;
use lorekeep_types::requests::{Maintain, Upkeep};
use lorekeep_types::{Change, Choice, Permission, Result, Run, Tally};
use sha2::{Digest, Sha256};

use super::apply::apply;
use super::plan::{Batch, Plan};
use crate::base::{Database, Principal, Signal};
use crate::domain::edit::Editor;
use crate::domain::similar::Comparer;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;

const RUN_RETENTION: SignedDuration = SignedDuration::from_hours(90 * 24);

pub struct MaintenanceService {
    pub(crate) db: Database,
    pub(crate) editor: Editor,
    pub(crate) comparer: Arc<Comparer>,
    pub(crate) tasks: Arc<TaskRunner>,
    pub(crate) usage: Arc<UsageLog>,
    pub(crate) stop: Arc<Signal>,
    /// These jobs are switched on.
    pub(crate) jobs: Vec<Upkeep>,
}

impl MaintenanceService {
    pub fn run(&self, who: &Principal, request: Maintain) -> Result<Run> {
        who.require(Permission::Admin)?;
        self.comparer.catch_up()?;
        let mut run = self.run_jobs(who, &request, false)?;
        self.hide_private(who, &mut run.changes).map(|()| run)
    }

    /// Maintenance works on everyone's memories, but an admin is told the ids only of those that they see.
    pub(super) fn hide_private(&self, who: &Principal, changes: &mut Vec<Change>) -> Result<()> {
        let ids = Vec::from_iter(changes.iter().map(|change| change.id.clone()));
        let hidden = self.db.read(|reader| who.hidden_among(reader, &ids))?;
        changes.retain(|change| !hidden.contains(&change.id));
        Ok(())
    }

    pub(crate) fn run_jobs(
        &self,
        who: &Principal,
        request: &Maintain,
        scheduled: bool,
    ) -> Result<Run> {
        self.usage.flush()?;
        let started_at = self.db.now();
        let mut run = Run {
            id: None,
            dry_run: request.dry_run,
            scheduled,
            started_at,
            now: request.now.unwrap_or(started_at),
            undone_at: None,
            tally: Tally::default(),
            changes: Vec::new(),
            next_cursor: None,
            digest: None,
        };
        let mut digest = Sha256::new();
        // With the schedule switched off, a run that is asked for still does something.
        let switched_on = if self.jobs.is_empty() { Upkeep::ALL } else { &self.jobs };
        let jobs = request.jobs.as_deref().unwrap_or(switched_on);
        let mut plan = Plan { real_time: started_at, judged_at: run.now, ..Plan::default() };
        for &job in Upkeep::ALL.iter().filter(|job| jobs.contains(job)) {
            let mut next = Some(job_start(job));
            while let Some(start) = next.filter(|_| !self.stop.is_stopping()) {
                // A batch is planned without the write lock, which only a change will take.
                let (changes, rest) =
                    self.db.read(|reader| plan_batch(&mut plan, reader, job, start))?;
                if run.dry_run {
                    for change in changes {
                        plan.simulate(&change.memory, &change.action);
                        digest.update(change.memory.as_str());
                        match run.tally.total() < request.skip {
                            true => run.tally.add(&change.action),
                            false => change.report_in(&mut run),
                        }
                    }
                } else {
                    apply(&self.db, &self.editor, who, &mut run, changes)?;
                }
                next = rest;
            }
        }
        run.digest = run.dry_run.then(|| hex::encode(&digest.finalize()[..8]));
        if !run.dry_run {
            let oldest = started_at.checked_sub(RUN_RETENTION).unwrap_or(Timestamp::MIN);
            self.db.store.write_each(plan.reflected, |writer, project| {
                writer.mark_reflected(project, started_at)
            })?;
            self.db.store.write_in_steps(|writer| writer.drop_runs_before(oldest))?;
            let replaced = self.db.read(|reader| reader.reflections_replaced_before(oldest))?;
            self.db.store.write_each(replaced, |writer, id| writer.drop_reflection(id))?;
        }
        Ok(run)
    }
}

/// Memories and projects are gone through from the first, and conflicts from the last.
fn job_start(job: Upkeep) -> i64 {
    match job {
        Upkeep::Retention | Upkeep::Tiers => 0,
        Upkeep::Reflections => i64::MIN,
        Upkeep::Consolidation | Upkeep::Conflicts => i64::MAX,
    }
}

fn plan_batch(plan: &mut Plan, reader: &Reader<'_>, job: Upkeep, start: i64) -> Result<Batch> {
    match job {
        Upkeep::Retention => plan.retention(reader, start),
        Upkeep::Reflections => plan.reflections(reader, start),
        Upkeep::Tiers => plan.tiers(reader, start),
        Upkeep::Consolidation => plan.consolidation(reader, start),
        // Settings may still name this job, but only people resolve conflicts.
        Upkeep::Conflicts => Ok((Vec::new(), None)),
    }
}
