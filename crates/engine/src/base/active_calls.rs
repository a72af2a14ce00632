//! Counts the calls that are doing some kind of work, so that background threads can yield to them.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct ActiveCalls {
    count: Mutex<usize>,
    changed: Condvar,
}

/// The call is counted until this is dropped.
pub(crate) struct CallGuard<'a>(&'a ActiveCalls);

impl ActiveCalls {
    pub(crate) fn enter(&self) -> CallGuard<'_> {
        *self.count.lock() += 1;
        CallGuard(self)
    }

    pub(crate) fn count(&self) -> usize {
        *self.count.lock()
    }

    pub(crate) fn wait_until_idle(&self, timeout: Duration) {
        self.changed.wait_while_for(&mut self.count.lock(), |count| *count > 0, timeout);
    }
}

impl Drop for CallGuard<'_> {
    fn drop(&mut self) {
        *self.0.count.lock() -= 1;
        self.0.changed.notify_all();
    }
}
