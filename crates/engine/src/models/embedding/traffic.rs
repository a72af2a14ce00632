//! Lets work that a caller waits for go ahead of inference for jobs.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Jobs give way for this long at most, so that steady queries cannot starve them.
const MAX_YIELD: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Traffic {
    callers: Mutex<usize>,
    cleared: Condvar,
}

pub(super) struct Caller<'a>(&'a Traffic);

impl Traffic {
    pub(super) fn enter(&self) -> Caller<'_> {
        *self.callers.lock() += 1;
        Caller(self)
    }

    /// `None` when there is no core to spare.
    pub(super) fn enter_if_calm(&self) -> Option<Caller<'_>> {
        static CORES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
            std::thread::available_parallelism().map_or(1, usize::from)
        });
        let is_calm = *self.callers.lock() < *CORES;
        is_calm.then(|| self.enter())
    }

    pub(super) fn give_way(&self) {
        self.cleared.wait_while_for(&mut self.callers.lock(), |callers| *callers > 0, MAX_YIELD);
    }
}

impl Drop for Caller<'_> {
    fn drop(&mut self) {
        *self.0.callers.lock() -= 1;
        self.0.cleared.notify_all();
    }
}
