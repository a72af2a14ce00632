//! Works through the embedding jobs.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_models::ModelError;

use lorekeep_store::{ChunkVectors, Job, JobKind, Lock, Reader, StoreError, Writer};
use lorekeep_types::{MemoryId, Result};

use super::model::{MAX_YIELD, Missing, Model, ModelLocation};
use super::upgrade::Upgrade;
use crate::base::{ActiveCalls, Database, Signal, Watcher, after, backoff, lease};
use crate::models::loader::Loader;

const BATCH_SIZE: usize = 32;
/// A postponed job is noticed this soon after it is due.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

const MAX_RETRY_DELAY: Duration = Duration::from_secs(3600);

pub(super) struct Worker {
    pub(super) db: Database,
    pub(super) loader: Arc<Loader<Model>>,
    pub(super) signal: Arc<Signal>,
    pub(super) calls: Arc<ActiveCalls>,
    pub(super) upgrade: Option<Arc<Upgrade>>,
    pub(super) watcher: Watcher,
}

struct Task {
    job: Job,
    missing: Missing,
}

enum Outcome {
    Done(Vec<ChunkVectors>),
    Failed(String),
    /// The job was cut short, which does not count as a failure.
    Interrupted,
}

impl Worker {
    pub(super) fn run(self) {
        while !self.signal.is_stopping() {
            let notifications = self.signal.notifications();
            match self
                .loader
                .get()
                .map_or(Ok(false), |model| self.watcher.unless_idle(|| self.round(&model)))
            {
                Ok(true) => {}
                Ok(false) => self.signal.wait(notifications, POLL_INTERVAL),
                Err(error) => {
                    tracing::error!(%error, "could not work on embedding jobs");
                    self.signal.sleep(5 * POLL_INTERVAL);
                }
            }
        }
    }

    /// Returns whether any job was due.
    fn round(&self, model: &Model) -> Result<bool, StoreError> {
        let (store, now) = (&self.db.store, self.db.now());
        let has_work = |reader: &Reader<'_>| {
            Ok(reader.has_due_job(JobKind::Embed, now)? && is_adopted(reader, model)?)
        };
        if model.outage.is_paused() || !self.db.read::<_, StoreError>(has_work)? {
            return Ok(false);
        }
        let jobs = store.write_with(Lock::Jobs, |writer| {
            writer.claim_jobs(JobKind::Embed, BATCH_SIZE, now, lease::end(now))
        })?;
        let tasks = self.tasks(model, jobs.clone())?;
        if let Some(upgrade) = &self.upgrade {
            tasks
                .iter()
                .filter_map(|task| task.missing.inputs.first())
                .for_each(|text| upgrade.notice(text));
        }
        // A worker that is still waiting on a provider when the server stops hands its jobs back.
        let renew = |writer: &Writer<'_>, end| {
            writer.renew_jobs(&jobs, if self.signal.is_stopping() { now } else { end })
        };
        let outcomes = lease::with_renewal(&self.db, renew, || match model.location {
            ModelLocation::Local => {
                tasks.iter().map(|task| self.embed_between_calls(model, task)).collect()
            }
            ModelLocation::Remote { .. } => embed_together(model, &tasks),
        });
        // Without a retry, a passing fault would leave the jobs waiting until their lease ends.
        while let Err(error) = self.store_outcomes(model, &tasks, &outcomes) {
            if self.signal.is_stopping() || !error.is_transient() {
                return Err(error);
            }
            self.signal.sleep(POLL_INTERVAL);
        }
        Ok(true)
    }

    fn tasks(&self, model: &Model, jobs: Vec<Job>) -> Result<Vec<Task>, StoreError> {
        self.db.read(|reader| {
            let task = |job: Job| Ok(Task { job, missing: model.missing(reader, job.memory)? });
            jobs.into_iter().map(task).collect()
        })
    }

    fn embed_between_calls(&self, model: &Model, task: &Task) -> Outcome {
        let mut done = Vec::new();
        for input in task.missing.inputs.chunks(1) {
            if self.signal.is_stopping() {
                return Outcome::Interrupted;
            }
            self.calls.wait_until_idle(MAX_YIELD);
            match model.embed_passages(input) {
                Ok(vectors) => done.extend(vectors),
                Err(error) => return Outcome::from(error),
            }
        }
        Outcome::Done(done)
    }

    /// A long memory has too many vectors for one transaction, so they are stored one at a time, and
    /// the last together with the end of its job.
    fn store_outcomes(
        &self,
        model: &Model,
        tasks: &[Task],
        outcomes: &[Outcome],
    ) -> Result<(), StoreError> {
        let finished = || tasks.iter().zip(outcomes);
        let early = finished().filter_map(|(task, outcome)| match outcome {
            Outcome::Done(vectors) => {
                let chunks = task.missing.chunks.iter().zip(vectors.split_last()?.1);
                Some(chunks.map(|(chunk, vectors)| (task.job.memory, chunk, vectors)))
            }
            _ => None,
        });
        // A chunk's text never changes, so its vectors are right even if the claim has lapsed.
        let early = Vec::from_iter(early.flatten());
        self.db.store.write_each_by_memory(
            &early,
            |(memory, ..)| *memory,
            |writer, &(_, chunk, vectors)| {
                if is_adopted(writer, model)? {
                    writer.add_vectors(model.space.key, *chunk, vectors)
                } else {
                    Ok(())
                }
            },
        )?;
        let now = self.db.now();
        let finished = Vec::from_iter(finished());
        self.db.store.write_each_by_memory(
            &finished,
            |(task, _)| task.job.memory,
            |writer, (task, outcome)| end_job(writer, model, task, outcome, now),
        )
    }
}

/// Finishes the job with its last vectors, or puts it back in the queue.
fn end_job(
    writer: &Writer<'_>,
    model: &Model,
    task: &Task,
    outcome: &Outcome,
    now: Timestamp,
) -> Result<(), StoreError> {
    let job = task.job;
    match if is_adopted(writer, model)? { outcome } else { &Outcome::Interrupted } {
        Outcome::Done(vectors) => {
            match (writer.finish_job(job)?, task.missing.chunks.iter().zip(vectors).next_back()) {
                (true, Some((chunk, last))) => writer.add_vectors(model.space.key, *chunk, last),
                _ => Ok(()),
            }
        }
        Outcome::Failed(cause) => {
            let memory = task.missing.id.as_ref().map(MemoryId::as_str);
            tracing::warn!(memory, cause, "could not embed a memory; will retry");
            let retry_at = after(now, backoff(job.failures, MAX_RETRY_DELAY));
            writer.postpone_job(job, retry_at, job.failures + 1)
        }
        Outcome::Interrupted => writer.postpone_job(job, now, job.failures),
    }
}

/// Another server may have adopted another model since, and the jobs are then that model's.
fn is_adopted(reader: &Reader<'_>, model: &Model) -> Result<bool, StoreError> {
    Ok(reader.adopted_model()? == Some(model.space.key))
}

/// Sends as few requests as it can. If the provider refuses them, each memory is tried alone, so
/// that one cannot hold up the others.
fn embed_together(model: &Model, tasks: &[Task]) -> Vec<Outcome> {
    let inputs: Vec<_> =
        tasks.iter().flat_map(|task| task.missing.inputs.iter().cloned()).collect();
    let outcome = if inputs.is_empty() { Ok(Vec::new()) } else { model.embed_passages(&inputs) };
    match outcome {
        Ok(vectors) => {
            let mut vectors = vectors.into_iter();
            let next = |task: &Task| vectors.by_ref().take(task.missing.inputs.len()).collect();
            tasks.iter().map(next).map(Outcome::Done).collect()
        }
        Err(ModelError::Rejected(_)) if tasks.len() > 1 => {
            tasks.chunks(1).flat_map(|task| embed_together(model, task)).collect()
        }
        Err(error) => tasks.iter().map(|_| Outcome::from(error.clone())).collect(),
    }
}

impl From<ModelError> for Outcome {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Unavailable { .. } => Self::Interrupted,
            ModelError::Rejected(cause) => Self::Failed(cause),
        }
    }
}
