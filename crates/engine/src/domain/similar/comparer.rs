//! Compares each new memory with those like it: at once for a single save, and through a job for a
//! batch or a memory that is not embedded yet.

use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;

use lorekeep_store::{Job, JobKind, Lock, Writer};
use lorekeep_types::{MemoryId, Permission, Result, Similar};
use parking_lot::Mutex;

use super::matching::{Match, matches, record_conflicts};
use crate::base::{Background, Database, Principal, after, backoff, lease};
use crate::models::embedding::Embeddings;

const BATCH_SIZE: usize = 32;
const ROUNDS_ON_REQUEST: usize = 32;
const MAX_RETRY_DELAY: Duration = Duration::from_secs(3600);
/// The caller of a single save has this long to say what it replaces.
const TIME_TO_ANSWER: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Comparer {
    db: Database,
    embeddings: Arc<Embeddings>,
    has_llm: bool,
    /// Saves did these jobs themselves. They are finished together, to spare each save a write.
    done: Mutex<Vec<Job>>,
}

impl Comparer {
    pub(crate) fn start(
        db: Database,
        embeddings: Arc<Embeddings>,
        has_llm: bool,
        background: &mut Background,
    ) -> Result<Arc<Self>> {
        if !embeddings.is_on() {
            db.store.write(|writer| writer.release_waiting_jobs())?;
        }
        let comparer = Self { db, embeddings, has_llm, done: Mutex::default() };
        background.poll("comparer", POLL_INTERVAL, comparer, Self::round)
    }

    /// Compares a memory that was just written. A failure is not the caller's: `job` then does it.
    pub(crate) fn report_similar(
        &self,
        who: &Principal,
        id: &MemoryId,
        job: Option<Job>,
    ) -> Vec<Similar> {
        match self.compare(id, job) {
            Ok(found) => {
                let visible = |found: &Match| who.may(Permission::Read) && who.sees(found.project);
                found.into_iter().filter(visible).map(|found| found.other).collect()
            }
            Err(error) => {
                tracing::warn!(%error, memory = id.as_str(), "could not look for near matches; a job will");
                Vec::new()
            }
        }
    }

    fn compare(&self, id: &MemoryId, job: Option<Job>) -> Result<Vec<Match>> {
        let (space, now) = (self.embeddings.space(), self.db.now());
        let found = self.db.read(|reader| matches(reader, reader.memory(id)?, space, now))?;
        // With no job, the memory is not embedded yet, and the verdict waits until it is.
        let Some(job) = job else { return Ok(found) };
        if found.iter().any(Match::is_worth_recording) || self.is_for_the_llm(job, &found) {
            let record = |writer: &Writer<'_>, job: &Job| {
                self.record(writer, *job, &found, after(now, TIME_TO_ANSWER))
            };
            self.db.store.write_each_by_memory(&[job], |job| job.memory, record)?;
        }
        self.done.lock().push(job);
        Ok(found)
    }

    /// The LLM is asked at `deadline`, unless someone has answered by then.
    fn record(
        &self,
        writer: &Writer<'_>,
        job: Job,
        found: &[Match],
        deadline: Timestamp,
    ) -> Result<()> {
        if self.is_for_the_llm(job, found) && writer.holds_job(job)? {
            writer.enqueue_claimed(JobKind::Settle, job.memory, deadline)?;
        }
        record_conflicts(writer, found, self.db.now())
    }

    fn is_for_the_llm(&self, job: Job, found: &[Match]) -> bool {
        self.has_llm && found.iter().any(|found| found.is_replaceable_by(job.memory))
    }

    /// Does the comparisons that are due now, rather than leave them to the background.
    pub(crate) fn catch_up(&self) -> Result<()> {
        for _ in 0..ROUNDS_ON_REQUEST {
            if !self.round()? {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether there was any work.
    fn round(&self) -> Result<bool> {
        let (store, now, space) = (&self.db.store, self.db.now(), self.embeddings.space());
        // If this fails, the jobs are simply done again.
        let done = std::mem::take(&mut *self.done.lock());
        store.write_each_with(Lock::Jobs, &done, |writer, job| writer.drop_job(*job))?;
        if space.is_none() && self.embeddings.is_on() {
            return Ok(false);
        }
        // Embedding comes first: it makes memories searchable, and comparisons better.
        let is_our_turn = store.read(|reader| -> Result<_> {
            Ok(reader.has_due_job(JobKind::Compare, now)?
                && (space.is_none() || !reader.has_due_job(JobKind::Embed, now)?))
        })?;
        if !is_our_turn {
            return Ok(false);
        }
        let jobs = store.write_with(Lock::Jobs, |writer| {
            writer.claim_jobs(JobKind::Compare, BATCH_SIZE, now, lease::end(now))
        })?;
        let compare = |job: &Job| {
            self.embeddings.yield_to_calls();
            store.read(|reader| matches(reader, reader.memories([job.memory])?.pop(), space, now))
        };
        let renew = |writer: &Writer<'_>, end| writer.renew_jobs(&jobs, end);
        let results: Vec<_> =
            lease::with_renewal(&self.db, renew, || jobs.iter().map(compare).collect());
        let done = Vec::from_iter(jobs.iter().zip(&results));
        store.write_each_by_memory(
            &done,
            |(job, _)| job.memory,
            |writer, &(job, result)| -> Result<_> {
                match result {
                    Ok(found) if writer.holds_job(*job)? => {
                        self.record(writer, *job, found, now)?;
                        writer.finish_job(*job)?;
                    }
                    Ok(_) => {}
                    Err(error) => {
                        tracing::warn!(%error, "could not look for near matches; will retry");
                        let retry_at = now.checked_add(backoff(job.failures, MAX_RETRY_DELAY));
                        writer.postpone_job(*job, retry_at.unwrap_or(now), job.failures + 1)?;
                    }
                }
                Ok(())
            },
        )?;
        Ok(true)
    }
}
