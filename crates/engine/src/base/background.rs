//! Runs and stops the engine's background threads.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use lorekeep_types::{Error, Result};

use super::signal::Signal;
use super::wakeups::Wakeups;

/// A thread that takes longer to stop is left behind, and its work stays queued.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_DELAY: Duration = Duration::from_secs(5);

/// Owns every background thread. Dropping it stops them.
pub(crate) struct Background {
    threads: Vec<(Arc<Signal>, JoinHandle<()>)>,
    pub(crate) wakeups: Arc<Wakeups>,
}

impl Background {
    pub(crate) fn new(wakeups: Arc<Wakeups>) -> Self {
        Self { threads: Vec::new(), wakeups }
    }

    /// `work` must return soon after `signal` is stopped.
    pub(crate) fn spawn(
        &mut self,
        name: &str,
        signal: Arc<Signal>,
        work: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        self.threads.push((signal, spawn_thread(name, work)?));
        Ok(())
    }

    /// Repeats a `round` that looks for work in the store, except while the server is idle.
    pub(crate) fn poll<W: Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        interval: Duration,
        worker: W,
        round: fn(&W) -> Result<bool>,
    ) -> Result<Arc<W>> {
        let watcher = self.wakeups.watcher();
        self.repeat(name, interval, worker, move |worker| watcher.unless_idle(|| round(worker)))
    }

    /// Calls `round` again and again, and sleeps for `interval` whenever it returns false for having
    /// found no work. Returns the worker, for calls to share.
    pub(crate) fn repeat<W: Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        interval: Duration,
        worker: W,
        round: impl Fn(&W) -> Result<bool> + Send + 'static,
    ) -> Result<Arc<W>> {
        let (signal, worker) = (Arc::<Signal>::default(), Arc::new(worker));
        let shared = Arc::clone(&worker);
        self.spawn(name, Arc::clone(&signal), move || {
            while !signal.is_stopping() {
                match round(&worker) {
                    Ok(true) => {}
                    Ok(false) => signal.sleep(interval),
                    Err(error) => {
                        tracing::warn!(%error, work = name, "background work failed; will retry");
                        signal.sleep(RETRY_DELAY);
                    }
                }
            }
        })?;
        Ok(shared)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.threads.iter().for_each(|(signal, _)| signal.stop());
        let deadline = Instant::now() + STOP_TIMEOUT;
        while !self.threads.iter().all(|(_, thread)| thread.is_finished())
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

pub(crate) fn spawn_thread(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> Result<JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|error| Error::internal(format!("Could not start the {name} thread: {error}.")))
}
