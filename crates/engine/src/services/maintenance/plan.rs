//! Holds what a run of maintenance is to change, which is worked out without the write lock.

use std::collections::HashMap;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_store::{ChangedProject, Lifecycle, Reader, Record};
use lorekeep_types::{Action, Change, Kind, MemoryId, Result, Run};

use crate::domain::edit::superseded_in;

const HIGH_IMPORTANCE: f64 = 0.8;

/// Returns why maintenance leaves a memory alone, if it does.
pub(crate) fn exemption(lifecycle: &Lifecycle) -> Option<&'static str> {
    let reasons = [
        (lifecycle.pinned, "it is pinned"),
        (lifecycle.importance >= HIGH_IMPORTANCE, "its importance is high"),
        (lifecycle.kind == Kind::Decision, "it is a decision"),
        (lifecycle.kind == Kind::Procedure, "it is a procedure"),
        (lifecycle.is_persistent, "its project is persistent"),
    ];
    reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
}

/// The changes of one batch of a job, and where the next batch starts.
pub(super) type Batch = (Vec<PlannedChange>, Option<i64>);

pub(super) struct PlannedChange {
    pub(super) memory: MemoryId,
    pub(super) action: Action,
    /// A reflection's topic is users' text, so it is kept out of the action, which is recorded.
    pub(super) topic: Option<String>,
    /// These are the memories concerned, as they were when it was planned. The first is `memory`.
    pub(super) basis: Vec<Lifecycle>,
}

impl PlannedChange {
    pub(super) fn new(
        reader: &Reader<'_>,
        action: Action,
        memory: &Record,
        others: &[&Record],
    ) -> Result<Self> {
        let records = [memory].into_iter().chain(others.iter().copied());
        let basis = records.map(|record| reader.lifecycle(record.key)).try_collect()?;
        Ok(Self { memory: memory.memory.id.clone(), action, topic: None, basis })
    }

    pub(super) fn report_in(self, run: &mut Run) {
        run.tally.add(&self.action);
        if run.changes.len() < Run::MAX_CHANGES {
            run.changes.push(Change::new(self.memory, self.action));
        }
    }

    pub(super) fn of(lifecycle: &Lifecycle, action: Action) -> Self {
        Self { memory: lifecycle.id.clone(), action, topic: None, basis: vec![lifecycle.clone()] }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) real_time: Timestamp,
    pub(super) judged_at: Timestamp,
    /// In a dry run, earlier batches would have superseded (false) or removed (true) these.
    pub(super) gone: HashMap<MemoryId, bool>,
    /// The reflections of these projects have been planned.
    pub(super) reflected: Vec<ChangedProject>,
}

impl Plan {
    pub(super) fn simulate(&mut self, id: &MemoryId, action: &Action) {
        self.gone.extend(superseded_in(action).iter().map(|old| (old.clone(), false)));
        if matches!(action, Action::Trashed { .. } | Action::Purged { .. }) {
            self.gone.insert(id.clone(), true);
        }
    }
}
