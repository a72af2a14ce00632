//! What a run of maintenance is to change, worked out before the write lock is taken.

use std::collections::HashMap;

use jiff::Timestamp;
use lorekeep_store::{ChangedProject, Reader, Record, Standing};
use lorekeep_types::{Action, Change, Kind, MemoryId, Result, Run};

use crate::domain::edit::CHANGES_SHOWN;

const HIGH_IMPORTANCE: f64 = 0.8;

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

/// One batch of a job: its changes, and where the next starts, if there is one.
pub(super) type Batch = (Vec<Planned>, Option<i64>);

pub(super) struct Planned {
    pub(super) memory: MemoryId,
    pub(super) action: Action,
    /// Of a reflection. It is users' text, which the record of a run must not hold.
    pub(super) topic: Option<String>,
    /// The memories that it concerns, as they were when it was planned. The first is `memory`.
    pub(super) basis: Vec<Standing>,
}

impl Planned {
    pub(super) fn new(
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

    pub(super) fn report_in(self, run: &mut Run) {
        run.tally.add(&self.action);
        if run.changes.len() < CHANGES_SHOWN {
            run.changes.push(Change::new(self.memory, self.action));
        }
    }

    pub(super) fn of(standing: &Standing, action: Action) -> Self {
        Self { memory: standing.id.clone(), action, topic: None, basis: vec![standing.clone()] }
    }
}

/// Works out what a run is to do, without doing it.
pub(super) struct Plan {
    pub(super) real_time: Timestamp,
    pub(super) judged_at: Timestamp,
    /// In a dry run, what earlier batches would have superseded (false) or removed (true).
    pub(super) gone: HashMap<MemoryId, bool>,
    /// Those whose reflections have been planned.
    pub(super) reflected: Vec<ChangedProject>,
}

impl Plan {
    pub(super) fn suppose(&mut self, id: &MemoryId, action: &Action) {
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
