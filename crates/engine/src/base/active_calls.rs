//! Counts the calls that are doing some kind of work, so that background threads can yield to them.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct ActiveCalls {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    count: usize,
    /// Another call is expected by this time.
    next_by: Option<Instant>,
}

/// The call is counted until this is dropped.
pub(crate) struct CallGuard<'a>(&'a ActiveCalls);

impl ActiveCalls {
    pub(crate) fn enter(&self) -> CallGuard<'_> {
        self.state.lock().count += 1;
        CallGuard(self)
    }

    pub(crate) fn count(&self) -> usize {
        self.state.lock().count
    }

    /// Keeps those who wait from starting in the gap before the next call of a series.
    pub(crate) fn expect_within(&self, gap: Duration) {
        self.state.lock().next_by = Some(Instant::now() + gap);
    }

    pub(crate) fn wait_until_idle(&self, timeout: Duration) {
        let (deadline, mut state) = (Instant::now() + timeout, self.state.lock());
        loop {
            let busy_until = if state.count > 0 { Some(deadline) } else { state.next_by };
            match busy_until.map(|until| until.min(deadline)) {
                Some(until) if Instant::now() < until => self.changed.wait_until(&mut state, until),
                _ => return,
            };
        }
    }
}

impl Drop for CallGuard<'_> {
    fn drop(&mut self) {
        self.0.state.lock().count -= 1;
        self.0.changed.notify_all();
    }
}
