//! Keeps transactions short. Writes take turns under one lock, so long work is done in steps.
//!
//! Much of a transaction's time is spent in its commit, when it is too late to stop. So its work is
//! counted as it goes, and each step's limit follows from how long the one before took.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::sql::{Row, params};
use crate::{Reader, Result, Store, StoreError, Writer};

/// How long a step should hold the lock, its commit included.
const TARGET: Duration = Duration::from_millis(60);
/// A commit cannot end early for a write that arrives. So steps aim at this instead, for `BUSY_PERIOD`
/// after any write has had to wait.
const TARGET_IF_BUSY: Duration = Duration::from_millis(30);
const BUSY_PERIOD: Duration = Duration::from_secs(1);
/// A step takes on no more work after this, or after the shorter time if another write is waiting.
const MAX_TIME: Duration = Duration::from_millis(45);
const MAX_TIME_IF_AWAITED: Duration = Duration::from_millis(10);

/// Work is counted in postings added. These are what other things cost.
const ITEM_COST: usize = 30;
pub(crate) const REMOVAL_COST: usize = 5;

/// That of a first step, and of a transaction that is not one of many.
pub(crate) const FIRST_LIMIT: usize = 4000;
/// Or a disk that is slow to commit would get one memory at a time.
const MIN_LIMIT: usize = 500;
const IDS_A_RANGE: i64 = 200;
const MIN_ITEMS: usize = 4;
const UNLIMITED: usize = usize::MAX;
/// Lets the last item of a step be done whole, unless it is large.
const SLACK: usize = 3000;

/// How much a transaction may do, and has done.
pub(crate) struct Budget {
    started: Instant,
    limit: Cell<usize>,
    spent: Cell<usize>,
}

impl Budget {
    pub(crate) fn new(limit: usize) -> Self {
        Self { started: Instant::now(), limit: Cell::new(limit), spent: Cell::new(0) }
    }

    pub(crate) fn spend(&self, cost: usize) {
        self.spent.set(self.spent.get() + cost);
    }

    pub(crate) fn can_afford(&self, cost: usize) -> bool {
        self.spent.get() + cost <= self.limit.get().saturating_add(SLACK)
    }

    /// For work on a store that no server is using.
    pub(crate) fn lift(&self) {
        self.limit.set(UNLIMITED);
    }
}

/// The transactions of one long piece of work.
pub struct Steps<'a> {
    store: &'a Store,
    limit: usize,
    target_if_busy: Duration,
}

impl Store {
    pub fn steps(&self) -> Steps<'_> {
        Steps { store: self, limit: FIRST_LIMIT, target_if_busy: TARGET_IF_BUSY }
    }

    /// For an import, whose commits are brief, and whose own jobs would always make the store look busy.
    pub fn full_steps(&self) -> Steps<'_> {
        Steps { target_if_busy: TARGET, ..self.steps() }
    }

    /// Runs `step` in one transaction after another, until it returns true for having finished.
    pub fn write_in_steps<E: From<StoreError>>(
        &self,
        mut step: impl FnMut(&Writer<'_>) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut steps = self.steps();
        while !steps.write(&mut step)? {}
        Ok(())
    }

    /// Does `work` for each item, with as many in a transaction as it has room for.
    pub fn write_each<T, E: From<StoreError>>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&Writer<'_>, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut steps, mut items) = (self.steps(), items.into_iter().peekable());
        while items.peek().is_some() {
            steps.write(|writer| {
                while let Some(item) = items.next_if(|_| writer.take_room()) {
                    work(writer, item)?;
                }
                Ok::<_, E>(())
            })?;
        }
        Ok(())
    }

    /// Does `work` for all memories, the newest first, a short range of their keys at a time.
    pub fn write_each_range(
        &self,
        mut work: impl FnMut(&Writer<'_>, Range<i64>) -> Result<()>,
    ) -> Result<()> {
        self.write_each(self.read(|reader| reader.id_ranges("memories"))?, |writer, memories| {
            writer.budget.spend(IDS_A_RANGE as usize);
            work(writer, memories)
        })
    }
}

impl Reader<'_> {
    /// Ranges that cover the ids of a table, the last first.
    pub(crate) fn id_ranges(&self, table: &str) -> Result<Vec<Range<i64>>> {
        let (mut ranges, mut end) = (Vec::new(), i64::MAX);
        let sql = format!("SELECT MAX(id) FROM {table} WHERE id < ?1");
        while let Some(last) =
            self.sql.one(&sql, params![end], |mut row| row.nullable(Row::int::<i64>))?
        {
            ranges.push(last + 1 - IDS_A_RANGE..end);
            end = last + 1 - IDS_A_RANGE;
        }
        Ok(ranges)
    }
}

impl Steps<'_> {
    /// As [`Store::write`]. `work` is to stop when [`Writer::take_room`] says so.
    pub fn write<T, E: From<StoreError>>(
        &mut self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (outcome, started, spent) = self.store.transact(|writer| {
            writer.budget.limit.set(self.limit);
            work(writer).map(|outcome| (outcome, writer.budget.started, writer.budget.spent.get()))
        })?;
        let is_busy = self.store.last_wait.lock().is_some_and(|time| time.elapsed() < BUSY_PERIOD);
        let target = if is_busy { self.target_if_busy } else { TARGET };
        self.limit = next_limit(self.limit, spent, started.elapsed(), target);
        self.store.checkpoint_if_due();
        Ok(outcome)
    }
}

fn next_limit(limit: usize, spent: usize, took: Duration, target: Duration) -> usize {
    let fitting = (spent as f64 * target.div_duration_f64(took)) as usize;
    if took > target { fitting.clamp(MIN_LIMIT, limit) } else { fitting.clamp(limit, 2 * limit) }
}

impl Writer<'_> {
    /// Whether this transaction has room for one more item of work, which is then counted. It always
    /// has room for the first few, so that work which is nested gets on however slow the machine is.
    pub fn take_room(&self) -> bool {
        let Budget { started, limit, spent } = &self.budget;
        let is_awaited = self.waiting.load(Ordering::Relaxed) > 0;
        let max_time = if is_awaited { MAX_TIME_IF_AWAITED } else { MAX_TIME };
        let has_time = limit.get() == UNLIMITED || started.elapsed() < max_time;
        let has_room =
            spent.get() < MIN_ITEMS * ITEM_COST || (spent.get() < limit.get() && has_time);
        if has_room {
            self.budget.spend(ITEM_COST);
        }
        has_room
    }

    /// Runs a statement that changes a few rows and returns them, until it finds none or there is no
    /// more room. True if none is left.
    pub(crate) fn repeat_while_room(&self, statement: &str) -> Result<bool> {
        loop {
            let changed = self.sql.all(statement, &[], |_| Ok(()))?.len();
            self.budget.spend(changed * REMOVAL_COST);
            if changed == 0 || !self.take_room() {
                return Ok(changed == 0);
            }
        }
    }
}

#[test]
fn the_limit_follows_the_time_that_a_step_took() {
    assert_eq!(next_limit(4000, 4000, 2 * TARGET, TARGET), 2000);
    assert_eq!(next_limit(4000, 4000, 100 * TARGET, TARGET), MIN_LIMIT);
    assert_eq!(next_limit(4000, 4000, TARGET / 10, TARGET), 8000);
    assert_eq!(
        next_limit(4000, 30, TARGET / 2, TARGET),
        4000,
        "a step with little to do tells nothing"
    );
}
