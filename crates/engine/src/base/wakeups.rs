//! Tells background threads when a look at a shared store is worthwhile, so that an idle server sends
//! it nothing and it can scale to zero.
//!
//! Work appears when this server writes, or when a job comes due. Work that another server has left
//! is looked for after each call to this one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jiff::Timestamp;
use lorekeep_store::{JobKind, Store, StoreError};
use parking_lot::Mutex;

use super::clock::Clock;

pub(crate) struct Wakeups {
    store: Arc<Store>,
    clock: Arc<dyn Clock>,
    /// A job of another kind may wait for ever, and must not keep the server busy.
    kinds: Vec<JobKind>,
    calls: AtomicU64,
    last: Mutex<Option<Wakeup>>,
}

#[derive(Clone, Copy)]
struct Wakeup {
    number: u64,
    /// The calls and the commits until then.
    events: u64,
    next_due: Timestamp,
}

/// One thread's view of the wakeups.
pub(crate) struct Watcher {
    wakeups: Arc<Wakeups>,
    /// The last wakeup after which this thread found nothing to do.
    handled: Mutex<Option<u64>>,
}

impl Wakeups {
    pub(crate) fn new(store: Arc<Store>, clock: Arc<dyn Clock>, kinds: Vec<JobKind>) -> Arc<Self> {
        Arc::new(Self { store, clock, kinds, calls: AtomicU64::new(0), last: Mutex::default() })
    }

    pub(crate) fn note_call(&self) {
        self.calls.fetch_add(1, Relaxed);
    }

    pub(crate) fn watcher(self: &Arc<Self>) -> Watcher {
        Watcher { wakeups: Arc::clone(self), handled: Mutex::default() }
    }

    /// Returns a number that changes whenever there may be new work.
    fn latest(&self) -> Result<u64, StoreError> {
        let mut last = self.last.lock();
        let (events, now) = (self.calls.load(Relaxed) + self.store.commits(), self.clock.now());
        if let Some(last) = last.filter(|last| last.events == events && now < last.next_due) {
            return Ok(last.number);
        }
        let next_due = self.store.read(|reader| reader.next_due(&self.kinds, now))?;
        let number = last.map_or(0, |last| last.number + 1);
        Ok(last.insert(Wakeup { number, events, next_due }).number)
    }
}

impl Watcher {
    /// Runs `round`, which returns whether it found work, unless nothing has happened since it found none.
    pub(crate) fn unless_idle<E: From<StoreError>>(
        &self,
        round: impl FnOnce() -> Result<bool, E>,
    ) -> Result<bool, E> {
        if !self.wakeups.store.is_shared() {
            return round();
        }
        let latest = Some(self.wakeups.latest()?);
        if *self.handled.lock() == latest {
            return Ok(false);
        }
        round().inspect(|found| *self.handled.lock() = latest.filter(|_| !found))
    }
}
