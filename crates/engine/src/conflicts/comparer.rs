//! Looks for the conflicts of memories that came in a batch, or before they could be embedded.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use lorekeep_store::{JobKind, Store};
use lorekeep_types::{Error, Result};

use super::similar::{matches, record_conflicts};
use crate::Clock;
use crate::embedding::{Embeddings, Space};
use crate::loader::spawn_thread;
use crate::signal::Signal;

const JOBS_AT_ONCE: usize = 32;
const LEASE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(500);

pub(crate) struct Comparer {
    signal: Arc<Signal>,
    thread: Option<JoinHandle<()>>,
}

impl Comparer {
    pub(crate) fn start(
        store: &Arc<Store>,
        clock: &Arc<dyn Clock>,
        embeddings: &Embeddings,
    ) -> Result<Self> {
        let has_embedder = embeddings.is_on();
        if !has_embedder {
            store.write(|writer| writer.release_waiting_jobs())?;
        }
        let signal = Arc::<Signal>::default();
        let (store, clock, stop) = (Arc::clone(store), Arc::clone(clock), Arc::clone(&signal));
        let space = embeddings.space_source();
        let thread = spawn_thread("comparer", move || {
            while !stop.is_stopping() {
                let outcome = match space() {
                    None if has_embedder => Ok(false),
                    space => round(&store, clock.as_ref(), space),
                };
                match outcome {
                    Ok(true) => {}
                    Ok(false) => stop.sleep(POLL),
                    Err(error) => {
                        tracing::error!(%error, "could not look for conflicts");
                        stop.sleep(10 * POLL);
                    }
                }
            }
        })?;
        Ok(Self { signal, thread: Some(thread) })
    }
}

impl Drop for Comparer {
    fn drop(&mut self) {
        self.signal.stop();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the comparer had crashed");
        }
    }
}

/// False if there was nothing to do.
fn round(store: &Store, clock: &dyn Clock, space: Option<Space>) -> Result<bool> {
    let now = clock.now();
    // Embedding comes first: it makes memories searchable, and comparisons better.
    let is_our_turn = store.read(|reader| {
        Ok::<_, Error>(
            reader.has_due_job(JobKind::Compare, now)?
                && (space.is_none() || !reader.has_due_job(JobKind::Embed, now)?),
        )
    })?;
    if !is_our_turn {
        return Ok(false);
    }
    let lease_end = now.checked_add(LEASE).unwrap_or(now);
    let jobs =
        store.write(|writer| writer.claim_jobs(JobKind::Compare, JOBS_AT_ONCE, now, lease_end))?;
    let mut results = Vec::new();
    for job in jobs {
        let found = store.read(|reader| match reader.memories([job.memory])?.pop() {
            Some(record) => matches(reader, &record, space, now),
            None => Ok(Vec::new()),
        })?;
        results.push((job, found));
    }
    store.write(|writer| {
        for (job, found) in &results {
            if writer.finish_job(*job)? {
                record_conflicts(writer, found, now)?;
            }
        }
        Ok(true)
    })
}
