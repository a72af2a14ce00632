//! Runs the LLM's jobs, and stores the answers that pass their checks.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_models::{Exchange, Llm, ModelError, Provider};
use lorekeep_store::{Job, JobKind, ProjectSet, Reader, Writer};
use lorekeep_types::{Error, LlmStatus, ModelStatus, Result};

use super::task::{Task, wants_cues};
use crate::base::{Background, Database, Principal, backoff, lease};
use crate::domain::edit::{Editor, KINDS_READ};
use crate::models::embedding::Embeddings;
use crate::models::outage::Outage;

/// After this many unusable answers, a job stays failed until someone asks for it again.
const MAX_TRIES: u32 = 4;
const MAX_WAIT: Duration = Duration::from_secs(6 * 3600);

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Each try is a request, and so counts towards the cap.
const MAX_PAUSE: Duration = Duration::from_secs(900);
pub(crate) const LLM_JOBS: [JobKind; 3] = [JobKind::Settle, JobKind::Reflect, JobKind::Read];

#[derive(Clone)]
pub struct LlmOptions {
    pub provider: Provider,
    /// All the servers on a store together make at most this many requests in a day.
    pub daily_cap: u32,
}

pub(crate) struct LlmWorker {
    llm: Llm,
    daily_cap: u32,
    outage: Outage,
    db: Database,
    editor: Editor,
    embeddings: Arc<Embeddings>,
}

impl LlmWorker {
    pub(crate) fn start(
        options: LlmOptions,
        db: &Database,
        editor: &Editor,
        embeddings: &Arc<Embeddings>,
        background: &mut Background,
    ) -> Result<Arc<Self>> {
        let (llm, outage) = (Llm::new(options.provider), Outage::new("LLM", MAX_PAUSE));
        let (db, editor, embeddings) = (db.clone(), editor.clone(), embeddings.clone());
        let worker = Self { llm, daily_cap: options.daily_cap, outage, db, editor, embeddings };
        background.poll("llm", POLL_INTERVAL, worker, Self::round)
    }

    pub(crate) fn status(&self, reader: &Reader<'_>, projects: &ProjectSet) -> Result<LlmStatus> {
        let usage = reader.llm_usage(self.db.now())?;
        let backlogs =
            LLM_JOBS.iter().map(|kind| reader.backlog_at(*kind, projects, self.db.now()));
        let backlogs: Vec<_> = backlogs.collect::<Result<_, _>>()?;
        Ok(LlmStatus {
            model: ModelStatus { name: self.llm.name(), health: self.outage.health() },
            daily_cap: self.daily_cap,
            requests_today: usage.requests,
            tokens_today: usage.tokens,
            pending: backlogs.iter().map(|backlog| backlog.pending).sum(),
            failed: backlogs.iter().map(|backlog| backlog.failed).sum(),
        })
    }

    /// Queues what the LLM has not read or given cues, and retries whatever has failed.
    pub(crate) fn backfill(&self) -> Result<()> {
        self.db.store.write_each_range(|writer, memories| {
            LLM_JOBS
                .iter()
                .try_for_each(|kind| writer.retry_failed_jobs(*kind, memories.clone()))?;
            writer.enqueue_unread(&KINDS_READ, memories)
        })?;
        let uncued = self.db.read(|reader| -> Result<_> {
            let mut uncued = Vec::new();
            reader.each_memory(&reader.read_by_llm()?, |record| {
                uncued.extend(wants_cues(&record.memory).then_some(record.key));
                Ok::<_, Error>(())
            })?;
            Ok(uncued)
        })?;
        self.db.store.write_each(uncued, |writer, key| {
            writer.each_memory(&[key], |record| writer.enqueue_last(JobKind::Read, record.key))
        })?;
        let all = (i64::MAX, u32::MAX as usize);
        let reflections = self
            .db
            .read(|reader| reader.reflections(&ProjectSet::All, false, all, self.db.now()))?;
        let unwritten = reflections.iter().filter(|reflection| reflection.written.is_none());
        self.db.store.write_each(unwritten, |writer, reflection| {
            // Its memories may have been erased since it was read.
            writer.each_memory(&reflection.cited[..1], |first| {
                writer.enqueue(JobKind::Reflect, first.key)
            })
        })?;
        self.outage.end();
        Ok(())
    }

    /// Returns whether there was any work.
    fn round(&self) -> Result<bool> {
        let (store, now) = (&self.db.store, self.db.now());
        if self.outage.is_paused() || store.read(|reader| self.due(reader, now))?.is_none() {
            return Ok(false);
        }
        let Some((job, task)) = store.write(|writer| self.take(writer, now))? else {
            return Ok(true);
        };
        let renew = |writer: &Writer<'_>, end| writer.renew_jobs(&[job], end);
        let Exchange { answer, tokens, was_sent } =
            lease::with_renewal(&self.db, renew, || self.llm.ask(&task.prompt()));
        store.write(|writer| {
            writer.count_llm_usage(now, -i64::from(!was_sent), tokens)?;
            let rejected = |fault: &str| ModelError::Rejected(fault.to_owned());
            let who = Principal::for_llm();
            let failure = match answer {
                Ok(answer) => task
                    .apply(&self.editor.begin_maintenance(writer, &who)?, job, answer)?
                    .map(rejected),
                Err(error) => Some(error),
            };
            match failure {
                Some(failure) => self.postpone(writer, job, &failure, was_sent)?,
                None => self.outage.end(),
            }
            Ok::<_, Error>(true)
        })
    }

    fn due(&self, reader: &Reader<'_>, now: Timestamp) -> Result<Option<JobKind>> {
        for kind in LLM_JOBS {
            if reader.has_due_job(kind, now)? {
                return Ok((reader.llm_usage(now)?.requests < self.daily_cap).then_some(kind));
            }
        }
        Ok(None)
    }

    /// Counts the request before it is made, so that neither a crash nor a replica gets past the cap.
    fn take(&self, writer: &Writer<'_>, now: Timestamp) -> Result<Option<(Job, Task)>> {
        let Some(kind) = self.due(writer, now)? else { return Ok(None) };
        let Some(job) = writer.claim_jobs(kind, 1, now, lease::end(now))?.pop() else {
            return Ok(None);
        };
        let task = Task::of(writer, kind, job, self.embeddings.space(), now)?;
        match task {
            Some(_) => writer.count_llm_usage(now, 1, 0)?,
            None => drop(writer.finish_job(job)?),
        }
        Ok(task.map(|task| (job, task)))
    }

    fn postpone(
        &self,
        writer: &Writer<'_>,
        job: Job,
        failure: &ModelError,
        was_sent: bool,
    ) -> Result<()> {
        let failures = if was_sent { job.failures + 1 } else { job.failures.max(1) };
        let (pause, asked_pause) = match failure {
            ModelError::Rejected(_) => {
                ((failures < MAX_TRIES).then(|| backoff(job.failures, MAX_WAIT)), None)
            }
            // It may be this one text that the provider fails on, and each try counts towards the cap.
            ModelError::Unavailable { retry_after, .. } => {
                (Some(backoff(3 * (failures - 1), MAX_WAIT)), *retry_after)
            }
        };
        self.outage.record(&failure.to_string(), asked_pause);
        let retry_at = pause.and_then(|pause| self.db.now().checked_add(pause).ok());
        Ok(writer.postpone_job(job, retry_at.unwrap_or(Timestamp::MAX), failures)?)
    }
}
