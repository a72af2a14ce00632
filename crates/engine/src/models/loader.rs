//! Brings up a model in the background, trying until it works, so that no call waits for a
//! download.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use lorekeep_models::Progress;
use lorekeep_types::{Health, Result};
use parking_lot::{Condvar, Mutex};

use crate::base::{Signal, backoff, spawn_thread};

/// This is long enough to read a model from disk, so that the first call after a start has it.
const LOAD_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);

pub(crate) struct Loader<T> {
    state: Mutex<Result<Arc<T>, Health>>,
    changed: Condvar,
    /// Callers stop waiting for the present attempt at this time.
    wait_deadline: Mutex<Instant>,
}

impl<T: Send + Sync + 'static> Loader<T> {
    /// The thread is not joined, since a download may be stuck. Stopping `signal` ends its retries,
    /// and notifying it brings the next one forward. It is notified once the model is ready.
    pub(crate) fn spawn(
        name: String,
        signal: Arc<Signal>,
        load: impl Fn(&dyn Fn(Progress)) -> Result<T, String> + Send + 'static,
    ) -> Result<Arc<Self>> {
        let loader = Arc::new(Self {
            state: Mutex::new(Err(Health::Loading)),
            changed: Condvar::new(),
            wait_deadline: Mutex::new(Instant::now() + LOAD_TIMEOUT),
        });
        let shared = Arc::clone(&loader);
        spawn_thread("model-loader", move || {
            for failures in (0..).take_while(|_| !signal.is_stopping()) {
                match catch_panic(|| load(&|progress| shared.report(progress))) {
                    Ok(model) => {
                        tracing::info!(model = name, "the model is ready");
                        shared.set(Ok(Arc::new(model)));
                        return signal.notify();
                    }
                    Err(error) => {
                        if shared.health() != (Health::Failing { error: error.clone() }) {
                            tracing::warn!(
                                model = name,
                                error,
                                "the model is unavailable; will keep trying"
                            );
                        }
                        let notifications = signal.notifications();
                        shared.set(Err(Health::Failing { error }));
                        signal.wait(notifications, backoff(failures, MAX_RETRY_DELAY));
                    }
                }
            }
        })?;
        Ok(loader)
    }

    fn report(&self, progress: Progress) {
        match progress {
            // A retry keeps showing the last failure until it makes progress.
            Progress::Downloading { done_bytes: 0, .. }
                if matches!(self.health(), Health::Failing { .. }) => {}
            Progress::Downloading { done_bytes, total_bytes } => {
                self.set(Err(Health::Downloading { done_bytes, total_bytes }));
            }
            Progress::Loading => {
                *self.wait_deadline.lock() = Instant::now() + LOAD_TIMEOUT;
                self.set(Err(Health::Loading));
            }
        }
    }

    /// Calls wait from now on, until the model is replaced.
    pub(crate) fn pause(&self) {
        self.report(Progress::Loading);
    }

    /// Calls that have the former model go on with it.
    pub(crate) fn replace(&self, model: Arc<T>) {
        self.set(Ok(model));
    }

    fn set(&self, state: Result<Arc<T>, Health>) {
        *self.state.lock() = state;
        self.changed.notify_all();
    }

    /// Forgets a failure, ahead of a retry that was asked for.
    pub(crate) fn expect_retry(&self) {
        if matches!(self.health(), Health::Failing { .. }) {
            self.report(Progress::Loading);
        }
    }

    pub(crate) fn health(&self) -> Health {
        self.get().err().unwrap_or(Health::Ready)
    }

    pub(crate) fn get(&self) -> Result<Arc<T>, Health> {
        self.state.lock().clone()
    }

    /// Waits for a model that is being read from disk, but not for a download.
    pub(crate) fn wait(&self) -> Result<Arc<T>, Health> {
        let (deadline, mut state) = (*self.wait_deadline.lock(), self.state.lock());
        let is_loading = |state: &mut Result<_, _>| matches!(state, Err(Health::Loading));
        self.changed.wait_while_until(&mut state, is_loading, deadline);
        state.clone()
    }
}

/// A model file is foreign input to a large library, whose panic must not end a thread of ours.
fn catch_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("it crashed while loading".to_owned()))
}
