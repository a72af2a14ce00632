//! Wakes background threads when there is work, or when it is time to stop.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Signal {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    notifications: u64,
    stopping: bool,
}

impl Signal {
    pub(crate) fn notify(&self) {
        self.state.lock().notifications += 1;
        self.changed.notify_all();
    }

    pub(crate) fn stop(&self) {
        self.state.lock().stopping = true;
        self.changed.notify_all();
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.state.lock().stopping
    }

    /// Read this before looking for work, so that a notification in between is not missed.
    pub(crate) fn notifications(&self) -> u64 {
        self.state.lock().notifications
    }

    /// Returns after `timeout`, on stopping, or once there are more notifications than `seen`.
    pub(crate) fn wait(&self, seen: u64, timeout: Duration) {
        let is_quiet = |state: &mut State| state.notifications <= seen && !state.stopping;
        self.changed.wait_while_until(&mut self.state.lock(), is_quiet, Instant::now() + timeout);
    }

    /// Returns early only on stopping.
    pub(crate) fn sleep(&self, duration: Duration) {
        self.wait(u64::MAX, duration);
    }
}

/// Starts at one second, and doubles with each failure up to `max`.
pub(crate) fn backoff(failures: u32, max: Duration) -> Duration {
    Duration::from_secs(1 << failures.min(20)).min(max)
}
