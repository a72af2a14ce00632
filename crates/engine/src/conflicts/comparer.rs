//! Looks for the conflicts of memories that came in a batch, or before they could be embedded.

use std::sync::Arc;
use std::time::Duration;

use lorekeep_store::{Job, JobKind, Store, Writer};
use lorekeep_types::{Error, Result};
use parking_lot::Mutex;

use super::similar::{matches, record_conflicts};
use crate::background::Background;
use crate::embedding::{Embeddings, Space};
use crate::signal::backoff;
use crate::{Clock, Engine, lease};

const JOBS_AT_ONCE: usize = 32;
const ROUNDS_ON_REQUEST: usize = 32;
const MAX_RETRY_DELAY: Duration = Duration::from_secs(3600);
const POLL: Duration = Duration::from_millis(500);

/// The jobs that saves have done themselves. They are finished together, to spare each save a write.
pub(crate) type Compared = Arc<Mutex<Vec<Job>>>;

pub(crate) fn start_comparing(
    store: &Arc<Store>,
    clock: &Arc<dyn Clock>,
    embeddings: &Embeddings,
    compared: Compared,
) -> Result<Background> {
    let has_embedder = embeddings.is_on();
    if !has_embedder {
        store.write(|writer| writer.release_waiting_jobs())?;
    }
    let (store, clock, space) = (Arc::clone(store), Arc::clone(clock), embeddings.space_source());
    Background::start("comparer", POLL, move || {
        finish(&store, &compared)?;
        match space() {
            None if has_embedder => Ok(false),
            space => round(&store, clock.as_ref(), space),
        }
    })
}

/// If this fails, they are done again.
fn finish(store: &Store, compared: &Compared) -> Result<()> {
    let jobs = std::mem::take(&mut *compared.lock());
    Ok(store.write_each(jobs, |writer, job| writer.finish_job(job).map(drop))?)
}

impl Engine {
    /// Does the comparisons that are due now, rather than leave them to the background.
    pub(crate) fn compare_waiting(&self) -> Result<()> {
        finish(&self.store, &self.compared)?;
        let space = self.embeddings.space_source()();
        for _ in 0..ROUNDS_ON_REQUEST {
            if (space.is_none() && self.embeddings.is_on())
                || !round(&self.store, self.clock.as_ref(), space)?
            {
                break;
            }
        }
        Ok(())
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
    let jobs = store
        .write(|writer| writer.claim_jobs(JobKind::Compare, JOBS_AT_ONCE, now, lease::end(now)))?;
    let compare = |job: &Job| {
        store.read(|reader| match reader.memories([job.memory])?.pop() {
            Some(record) => matches(reader, &record, space, now),
            None => Ok(Vec::new()),
        })
    };
    let renew = |writer: &Writer<'_>, end| writer.renew_jobs(&jobs, end);
    let results: Vec<_> =
        lease::holding(store, clock, renew, || jobs.iter().map(compare).collect());
    store.write_each(jobs.iter().zip(&results), |writer, (job, result)| -> Result<_> {
        match result {
            Ok(found) if writer.finish_job(*job)? => record_conflicts(writer, found, now)?,
            Ok(_) => {}
            Err(error) => {
                tracing::warn!(%error, "could not look for near matches; will retry");
                let retry_at = now.checked_add(backoff(job.failures, MAX_RETRY_DELAY));
                writer.postpone_job(*job, retry_at.unwrap_or(now), job.failures + 1)?;
            }
        }
        Ok(())
    })?;
    Ok(true)
}
