//! Works through the embedding jobs.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_models::ModelError;
use lorekeep_search::ChunkKey;
use lorekeep_store::{ChunkVectors, Job, JobKind, Store, StoreError, StoredChunk};
use lorekeep_types::Text;

use super::model::Model;
use super::traffic::Traffic;
use crate::Clock;
use crate::loader::Loader;
use crate::signal::{Signal, backoff};

const JOBS_AT_ONCE: usize = 32;
const LEASE: Duration = Duration::from_secs(600);
/// How soon a job that was put off is noticed to be due.
const POLL: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);

pub(super) struct Worker {
    pub(super) store: Arc<Store>,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) loader: Arc<Loader<Model>>,
    pub(super) signal: Arc<Signal>,
    pub(super) traffic: Arc<Traffic>,
}

struct Task {
    job: Job,
    text: Text,
    /// Those that lack vectors.
    chunks: Vec<StoredChunk>,
}

enum Outcome {
    Done(Vec<(ChunkKey, ChunkVectors)>),
    Failed,
    NotTried,
}

impl Worker {
    pub(super) fn run(self) {
        while !self.signal.is_stopping() {
            let rings = self.signal.rings();
            match self.loader.now().map_or(Ok(false), |model| self.round(&model)) {
                Ok(true) => {}
                Ok(false) => self.signal.wait(rings, POLL),
                Err(error) => {
                    tracing::error!(%error, "could not work on embedding jobs");
                    self.signal.sleep(5 * POLL);
                }
            }
        }
    }

    /// False if nothing was due.
    fn round(&self, model: &Model) -> Result<bool, StoreError> {
        let now = self.clock.now();
        if !self.store.read(|reader| reader.has_due_job(JobKind::Embed, now))? {
            return Ok(false);
        }
        let jobs = self.store.write(|writer| {
            writer.claim_jobs(JobKind::Embed, JOBS_AT_ONCE, now, after(now, LEASE))
        })?;
        let tasks = self.tasks(model, jobs)?;
        let outcomes: Vec<_> =
            tasks.iter().map(|task| (task.job, self.embed(model, task))).collect();
        // Retried, or the jobs would sit out their lease after a passing fault.
        while let Err(error) = self.settle(model, &outcomes) {
            if self.signal.is_stopping() || !matches!(error, StoreError::Busy | StoreError::Full) {
                return Err(error);
            }
            self.signal.sleep(POLL);
        }
        Ok(true)
    }

    fn tasks(&self, model: &Model, jobs: Vec<Job>) -> Result<Vec<Task>, StoreError> {
        self.store.read(|reader| {
            let task = |job: Job| {
                let mut chunks = reader.chunks_of([job.memory])?;
                let embedded = reader.vectors(
                    model.key,
                    &chunks.iter().map(|chunk| chunk.key).collect::<Vec<_>>(),
                )?;
                chunks.retain(|chunk| !embedded.contains_key(&chunk.key));
                let text = reader.memories([job.memory])?.pop().map(|record| record.memory.text);
                Ok(Task { job, text: text.unwrap_or_default(), chunks })
            };
            jobs.into_iter().map(task).collect()
        })
    }

    fn embed(&self, model: &Model, task: &Task) -> Outcome {
        let mut done = Vec::new();
        for chunk in &task.chunks {
            if self.signal.is_stopping() {
                return Outcome::NotTried;
            }
            self.traffic.give_way();
            match model.embed_passages(&[(&task.text, chunk.span.clone())]) {
                Ok(vectors) => done.extend(vectors.into_iter().map(|vectors| (chunk.key, vectors))),
                Err(error @ (ModelError::Rejected(_) | ModelError::Unavailable(_))) => {
                    tracing::warn!(%error, "could not embed a memory; will retry");
                    return Outcome::Failed;
                }
            }
        }
        Outcome::Done(done)
    }

    fn settle(&self, model: &Model, outcomes: &[(Job, Outcome)]) -> Result<(), StoreError> {
        let now = self.clock.now();
        self.store.write(|writer| {
            for &(job, ref outcome) in outcomes {
                match outcome {
                    Outcome::Done(chunks) if writer.finish_job(job)? => {
                        chunks.iter().try_for_each(|(chunk, vectors)| {
                            writer.add_vectors(model.key, *chunk, vectors)
                        })?;
                    }
                    Outcome::Done(_) => {}
                    Outcome::Failed => {
                        writer.postpone_job(
                            job,
                            after(now, backoff(job.failures, LONGEST_RETRY)),
                            job.failures + 1,
                        )?;
                    }
                    Outcome::NotTried => writer.postpone_job(job, now, job.failures)?,
                }
            }
            Ok(())
        })
    }
}

fn after(time: Timestamp, delay: Duration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}
