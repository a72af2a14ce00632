//! Brings up a model in the background, trying until it works, so that no call waits for a
//! download.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use lorekeep_models::Progress;
use lorekeep_types::{Health, Result};
use parking_lot::{Condvar, Mutex};

use crate::base::{Signal, backoff, spawn_thread};

/// Long enough to read a model from disk, so that the first call after a start has it.
const LOAD_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

pub(crate) struct Loader<T> {
    state: Mutex<Result<Arc<T>, Health>>,
    changed: Condvar,
    /// When callers stop waiting for the present attempt.
    patient_until: Mutex<Instant>,
}

impl<T: Send + Sync + 'static> Loader<T> {
    /// The thread is not joined, since a download may be stuck. Stopping `signal` ends its retries,
    /// ringing it brings the next one forward, and it is rung once the model is ready.
    pub(crate) fn spawn(
        name: String,
        signal: Arc<Signal>,
        load: impl Fn(&dyn Fn(Progress)) -> Result<T, String> + Send + 'static,
    ) -> Result<Arc<Self>> {
        let loader = Arc::new(Self {
            state: Mutex::new(Err(Health::Loading)),
            changed: Condvar::new(),
            patient_until: Mutex::new(Instant::now() + LOAD_PATIENCE),
        });
        let shared = Arc::clone(&loader);
        spawn_thread("model-loader", move || {
            for failures in (0..).take_while(|_| !signal.is_stopping()) {
                match survive(|| load(&|progress| shared.report(progress))) {
                    Ok(model) => {
                        tracing::info!(model = name, "the model is ready");
                        shared.set(Ok(Arc::new(model)));
                        return signal.ring();
                    }
                    Err(error) => {
                        if shared.health() != (Health::Failing { error: error.clone() }) {
                            tracing::warn!(
                                model = name,
                                error,
                                "the model is unavailable; will keep trying"
                            );
                        }
                        let rings = signal.rings();
                        shared.set(Err(Health::Failing { error }));
                        signal.wait(rings, backoff(failures, LONGEST_RETRY));
                    }
                }
            }
        })?;
        Ok(loader)
    }

    fn report(&self, progress: Progress) {
        match progress {
            // A retry shows as the failure before it until it gets somewhere.
            Progress::Downloading { done_bytes: 0, .. }
                if matches!(self.health(), Health::Failing { .. }) => {}
            Progress::Downloading { done_bytes, total_bytes } => {
                self.set(Err(Health::Downloading { done_bytes, total_bytes }));
            }
            Progress::Loading => {
                *self.patient_until.lock() = Instant::now() + LOAD_PATIENCE;
                self.set(Err(Health::Loading));
            }
        }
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
        self.now().err().unwrap_or(Health::Ready)
    }

    pub(crate) fn now(&self) -> Result<Arc<T>, Health> {
        self.state.lock().clone()
    }

    /// Waits for a model that is being read from disk, but not for a download.
    pub(crate) fn soon(&self) -> Result<Arc<T>, Health> {
        let (deadline, mut state) = (*self.patient_until.lock(), self.state.lock());
        self.changed.wait_while_until(
            &mut state,
            |state| matches!(state, Err(Health::Loading)),
            deadline,
        );
        state.clone()
    }
}

/// A model file is foreign input to a large library, whose panic must not end a thread of ours.
fn survive<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("it crashed while loading".to_owned()))
}
