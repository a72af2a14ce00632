//! Maintenance: it keeps a store in order in bounded batches, each change with a reason and a way
//! back. It deletes only what a retention policy says to.

mod aging;
mod apply;
mod policies;
mod reflecting;
mod runs;
mod settling;
mod superseded;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{ChangedProject, Reader, Record, Standing, Store};
use lorekeep_types::requests::{Maintain, Upkeep};
use lorekeep_types::{Action, Change, Choice, Kind, MemoryId, Permission, Result, Run, Tally};

use crate::memories::Models;
use crate::usage::Uses;
use crate::{Clock, Engine, Principal};
pub(crate) use settling::are_copies;

const HIGH_IMPORTANCE: f64 = 0.8;
/// In a reply; a real run's are all on record.
const CHANGES_SHOWN: usize = 200;
const RUNS_KEPT: SignedDuration = SignedDuration::from_hours(90 * 24);

/// Why maintenance leaves a memory alone, if it does.
pub(crate) fn exemption(standing: &Standing) -> Option<&'static str> {
    let reasons = [
        (standing.pinned, "it is pinned"),
        (standing.importance >= HIGH_IMPORTANCE, "its importance is high"),
        (standing.kind == Kind::Decision, "it is a decision"),
        (standing.kind == Kind::Procedure, "it is a procedure"),
        (standing.is_persistent, "its project is persistent"),
    ];
    reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
}

/// What it takes to run maintenance, on request or on schedule.
pub(crate) struct Maintenance {
    pub(crate) store: Arc<Store>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) uses: Arc<Uses>,
    pub(crate) models: Models,
    /// Those that are switched on.
    pub(crate) jobs: Vec<Upkeep>,
    pub(crate) is_stopping: AtomicBool,
}

/// One batch of a job: its changes, and where the next starts, if there is one.
type Batch = (Vec<Planned>, Option<i64>);

struct Planned {
    memory: MemoryId,
    action: Action,
    /// Of a reflection. It is users' text, which the record of a run must not hold.
    topic: Option<String>,
    /// The memories that it concerns, as they were when it was planned. The first is `memory`.
    basis: Vec<Standing>,
}

impl Planned {
    fn new(
        reader: &Reader<'_>,
        action: Action,
        memory: &Record,
        others: &[&Record],
    ) -> Result<Self> {
        let basis = [memory]
            .into_iter()
            .chain(others.iter().copied())
            .map(|record| reader.standing(record.key));
        Ok(Self {
            memory: memory.memory.id.clone(),
            action,
            topic: None,
            basis: basis.collect::<Result<_, _>>()?,
        })
    }

    fn report_in(self, run: &mut Run) {
        run.tally.add(&self.action);
        if run.changes.len() < CHANGES_SHOWN {
            run.changes.push(Change::new(self.memory, self.action));
        }
    }

    fn of(standing: &Standing, action: Action) -> Self {
        Self { memory: standing.id.clone(), action, topic: None, basis: vec![standing.clone()] }
    }
}

impl Engine {
    pub fn maintain(&self, who: &Principal, request: &Maintain) -> Result<Run> {
        who.require(Permission::Admin)?;
        self.compare_waiting()?;
        self.maintenance.run(who, request, false)
    }
}

impl Maintenance {
    pub(crate) fn run(&self, who: &Principal, request: &Maintain, scheduled: bool) -> Result<Run> {
        self.uses.flush()?;
        let started_at = self.clock.now();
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
        };
        // With the schedule switched off, a run that is asked for still does something.
        let switched_on = if self.jobs.is_empty() { Upkeep::ALL } else { &self.jobs };
        let jobs = request.jobs.as_deref().unwrap_or(switched_on);
        let mut plan = Plan {
            real_time: started_at,
            judged_at: run.now,
            gone: HashMap::new(),
            reflected: Vec::new(),
        };
        for &job in Upkeep::ALL.iter().filter(|job| jobs.contains(job)) {
            let mut next = Some(job_start(job));
            while let Some(start) = next.filter(|_| !self.is_stopping.load(Ordering::Relaxed)) {
                next = self.run_batch(who, &mut run, &mut plan, job, start)?;
            }
        }
        if !run.dry_run {
            let oldest = started_at.checked_sub(RUNS_KEPT).unwrap_or(Timestamp::MIN);
            self.store.write_each(plan.reflected, |writer, project| {
                writer.mark_reflected(project, started_at)
            })?;
            self.store.write_in_steps(|writer| writer.drop_runs_before(oldest))?;
            let replaced = self.store.read(|reader| reader.reflections_replaced_before(oldest))?;
            self.store.write_each(replaced, |writer, id| writer.drop_reflection(id))?;
        }
        Ok(run)
    }

    /// It is planned without the lock, which is then taken only for what there is to change.
    fn run_batch(
        &self,
        who: &Principal,
        run: &mut Run,
        plan: &mut Plan,
        job: Upkeep,
        start: i64,
    ) -> Result<Option<i64>> {
        let (changes, next) = self.store.read(|reader| plan.batch(reader, job, start))?;
        if run.dry_run {
            for change in changes {
                plan.suppose(&change.memory, &change.action);
                change.report_in(run);
            }
        } else {
            self.apply(who, run, changes)?;
        }
        Ok(next)
    }
}

/// Memories and projects are gone through from the first, and conflicts from the last.
fn job_start(job: Upkeep) -> i64 {
    match job {
        Upkeep::Retention | Upkeep::Reflections | Upkeep::Tiers => 0,
        Upkeep::Consolidation | Upkeep::Conflicts => i64::MAX,
    }
}

/// Works out what a run is to do, without doing it.
struct Plan {
    real_time: Timestamp,
    judged_at: Timestamp,
    /// In a dry run, what earlier batches would have superseded (false) or removed (true).
    gone: HashMap<MemoryId, bool>,
    /// Those whose reflections have been planned.
    reflected: Vec<ChangedProject>,
}

impl Plan {
    fn batch(&mut self, reader: &Reader<'_>, job: Upkeep, start: i64) -> Result<Batch> {
        match job {
            Upkeep::Retention => self.retention(reader, start),
            Upkeep::Reflections => self.reflections(reader, start),
            Upkeep::Tiers => self.tiers(reader, start),
            Upkeep::Consolidation => self.consolidation(reader, start),
            // Settings may still name it, but which side of a conflict holds is for people to say.
            Upkeep::Conflicts => Ok((Vec::new(), None)),
        }
    }

    fn suppose(&mut self, id: &MemoryId, action: &Action) {
        match action {
            Action::Demoted { .. } | Action::Reflected { .. } => {}
            Action::Consolidated { sources } => {
                self.gone.extend(sources.iter().map(|source| (source.clone(), false)))
            }
            Action::Resolved { outdated } => self.gone.extend([(outdated.clone(), false)]),
            Action::Trashed { .. } | Action::Purged { .. } => {
                self.gone.extend([(id.clone(), true)])
            }
        }
    }
}
