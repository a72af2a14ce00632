//! A thread that does one sort of work in rounds, and looks for more now and then.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use lorekeep_types::Result;

use crate::loader::spawn_thread;
use crate::signal::Signal;

/// A thread that waits on a provider or the database for longer is left behind; its work stays queued.
const STOP_PATIENCE: Duration = Duration::from_secs(3);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);

/// Dropping it stops the thread.
pub(crate) struct Background {
    signal: Arc<Signal>,
    thread: JoinHandle<()>,
}

impl Background {
    /// `round` returns false if there was nothing to do.
    pub(crate) fn start(
        name: &'static str,
        poll: Duration,
        round: impl Fn() -> Result<bool> + Send + 'static,
    ) -> Result<Self> {
        let signal = Arc::<Signal>::default();
        let stop = Arc::clone(&signal);
        let thread = spawn_thread(name, move || {
            while !stop.is_stopping() {
                match round() {
                    Ok(true) => {}
                    Ok(false) => stop.sleep(poll),
                    Err(error) => {
                        tracing::warn!(%error, work = name, "background work failed; will retry");
                        stop.sleep(AFTER_A_FAILURE);
                    }
                }
            }
        })?;
        Ok(Self { signal, thread })
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.signal.stop();
        await_threads(std::slice::from_ref(&self.thread));
    }
}

/// For threads that have been told to stop.
pub(crate) fn await_threads(threads: &[JoinHandle<()>]) {
    let deadline = Instant::now() + STOP_PATIENCE;
    while !threads.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Tells a background thread whether calls are doing its sort of work, so that it does not do it too.
#[derive(Default)]
pub(crate) struct Foreground(Arc<()>);

impl Foreground {
    /// Lasts until the result is dropped.
    pub(crate) fn enter(&self) -> impl Sized + use<> {
        Arc::clone(&self.0)
    }

    pub(crate) fn is_idle(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}
