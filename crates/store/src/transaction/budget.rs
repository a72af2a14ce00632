//! How much work one transaction may do.
//!
//! Much of a transaction's time is spent in its commit, when it is too late to stop. So its work is
//! counted as it goes. The unit is the cost of adding one posting.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A transaction takes on no more work after this time, or the shorter one if another write is waiting.
pub(super) const MAX_TIME: Duration = Duration::from_millis(45);
const MAX_TIME_IF_CONTENDED: Duration = Duration::from_millis(10);

const ITEM_COST: usize = 30;
pub(crate) const REMOVAL_COST: usize = 5;
/// This many items are always allowed, so that nested work advances however slow the machine is.
const MIN_ITEMS: usize = 4;
/// A single transaction has this limit, and so has the first of a series of steps.
pub(super) const DEFAULT_LIMIT: usize = 4000;
const UNLIMITED: usize = usize::MAX;
/// The last item may overrun the limit by this much, so that it is done whole unless it is large.
const SLACK: usize = 3000;
/// A waiting write cannot cut one item short, so a larger one is left to a job whatever the limit.
const MAX_ITEM_COST: usize = 16_000;

pub(crate) struct Budget<'a> {
    pub(super) started: Instant,
    pub(super) limit: Cell<usize>,
    pub(super) spent: Cell<usize>,
    pub(super) max_time: Cell<Duration>,
    waiting_writes: &'a AtomicUsize,
}

impl<'a> Budget<'a> {
    pub(super) fn new(waiting_writes: &'a AtomicUsize) -> Self {
        let started = Instant::now();
        Self {
            started,
            limit: DEFAULT_LIMIT.into(),
            spent: 0.into(),
            max_time: MAX_TIME.into(),
            waiting_writes,
        }
    }

    pub(crate) fn spend(&self, cost: usize) {
        self.spent.set(self.spent.get() + cost);
    }

    pub(crate) fn can_afford(&self, cost: usize) -> bool {
        let limit = self.limit.get();
        limit == UNLIMITED || cost <= MAX_ITEM_COST && self.spent.get() + cost <= limit + SLACK
    }

    /// Call this only on a store that no server is using.
    pub(crate) fn remove_limit(&self) {
        self.limit.set(UNLIMITED);
    }

    pub(super) fn try_reserve(&self) -> bool {
        let (limit, spent) = (self.limit.get(), self.spent.get());
        let is_contended = self.waiting_writes.load(Ordering::Relaxed) > 0;
        let max_time = if is_contended { MAX_TIME_IF_CONTENDED } else { self.max_time.get() };
        let has_time = limit == UNLIMITED || self.started.elapsed() < max_time;
        let is_allowed = spent < MIN_ITEMS * ITEM_COST || (spent < limit && has_time);
        if is_allowed {
            self.spend(ITEM_COST);
        }
        is_allowed
    }
}
