//! Runs long work as a series of short transactions, so that other writes get their turn at the lock.
//! Each step's budget follows from how long the one before it took.

use std::ops::Range;
use std::time::Duration;

use super::budget::{DEFAULT_LIMIT, MAX_TIME};
use super::reader::Reader;
use super::store::Store;
use super::writer::Writer;
use crate::error::{Result, StoreError};
use crate::sql::params;

/// How long a step should hold the lock, its commit included.
const TARGET: Duration = Duration::from_millis(60);
/// A commit cannot end early for a write that arrives. So steps aim at this instead, for `BUSY_PERIOD`
/// after any write has had to wait.
const TARGET_IF_BUSY: Duration = Duration::from_millis(30);
const BUSY_PERIOD: Duration = Duration::from_secs(1);
/// An import's steps are this many times as long. Each commit writes out much of every index that is
/// ordered by a hash, however few records it adds.
const IMPORT_FACTOR: u32 = 4;
/// The budget of an import's first step covers a whole request of short memories.
const IMPORT_LIMIT: usize = 60_000;
/// Without a floor, a disk that is slow to commit would get one memory at a time.
const MIN_LIMIT: usize = 500;
const RANGE_LENGTH: i64 = 200;

/// The transactions of one long piece of work.
pub struct Steps<'a> {
    store: &'a Store,
    limit: usize,
    max_time: Duration,
    target: Duration,
    target_if_busy: Duration,
}

impl Steps<'_> {
    /// Works like [`Store::write`]. `work` must stop when [`Writer::try_reserve`] returns false.
    pub fn write<T, E: From<StoreError>>(
        &mut self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (outcome, started, spent) = self.store.commit(|writer| {
            writer.budget.limit.set(self.limit);
            writer.budget.max_time.set(self.max_time);
            work(writer).map(|outcome| (outcome, writer.budget.started, writer.budget.spent.get()))
        })?;
        let is_busy = self.store.last_long_wait.lock().is_some_and(|at| at.elapsed() < BUSY_PERIOD);
        let target = if is_busy { self.target_if_busy } else { self.target };
        self.limit = next_limit(self.limit, spent, started.elapsed(), target);
        self.store.checkpoint_if_due();
        Ok(outcome)
    }
}

fn next_limit(limit: usize, spent: usize, took: Duration, target: Duration) -> usize {
    let fitting = (spent as f64 * target.div_duration_f64(took)) as usize;
    if took > target { fitting.clamp(MIN_LIMIT, limit) } else { fitting.clamp(limit, 2 * limit) }
}

impl Store {
    pub fn steps(&self) -> Steps<'_> {
        Steps {
            store: self,
            limit: DEFAULT_LIMIT,
            max_time: MAX_TIME,
            target: TARGET,
            target_if_busy: TARGET_IF_BUSY,
        }
    }

    /// These steps do not shorten when the store is busy, since an import's own jobs always make it look so.
    pub fn import_steps(&self) -> Steps<'_> {
        // Another server's write cannot cut a step short.
        if self.is_shared() {
            return Steps { target_if_busy: TARGET, ..self.steps() };
        }
        let (max_time, target) = (MAX_TIME * IMPORT_FACTOR, TARGET * IMPORT_FACTOR);
        Steps { store: self, limit: IMPORT_LIMIT, max_time, target, target_if_busy: target }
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

    /// Does `work` for each item, with as many items in a transaction as its budget allows.
    pub fn write_each<T, E: From<StoreError>>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&Writer<'_>, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut steps, mut items) = (self.steps(), items.into_iter().peekable());
        while items.peek().is_some() {
            steps.write(|writer| {
                while let Some(item) = items.next_if(|_| writer.try_reserve()) {
                    work(writer, item)?;
                }
                Ok::<_, E>(())
            })?;
        }
        Ok(())
    }

    /// Does `work` for all memories, newest first, a short range of their keys at a time.
    pub fn write_each_range(
        &self,
        mut work: impl FnMut(&Writer<'_>, Range<i64>) -> Result<()>,
    ) -> Result<()> {
        self.write_each(self.read(|reader| reader.id_ranges("memories"))?, |writer, memories| {
            writer.budget.spend(RANGE_LENGTH as usize);
            work(writer, memories)
        })
    }
}

impl Reader<'_> {
    /// Covers the ids of a table with ranges, the last first.
    pub(crate) fn id_ranges(&self, table: &str) -> Result<Vec<Range<i64>>> {
        let (mut ranges, mut end) = (Vec::new(), i64::MAX);
        let sql = format!("SELECT MAX(id) FROM {table} WHERE id < ?1");
        while let Some(last) = self.sql.value::<Option<i64>>(&sql, params![end])? {
            ranges.push(last + 1 - RANGE_LENGTH..end);
            end = last + 1 - RANGE_LENGTH;
        }
        Ok(ranges)
    }
}

#[test]
fn the_limit_follows_the_time_that_a_step_took() {
    assert_eq!(next_limit(4000, 4000, 2 * TARGET, TARGET), 2000);
    assert_eq!(next_limit(4000, 4000, 100 * TARGET, TARGET), MIN_LIMIT);
    assert_eq!(next_limit(4000, 4000, TARGET / 10, TARGET), 8000);
    let after_little = next_limit(4000, 30, TARGET / 2, TARGET);
    assert_eq!(after_little, 4000, "a step with little to do tells nothing");
}
