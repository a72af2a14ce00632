//! The LLM, if one is set up. It works only in the background, one counted request at a time, and all
//! that comes of it is kept beside the memories, never in them.

mod reading;
mod reflecting;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use lorekeep_models::{Llm, Provider};
use lorekeep_store::{JobKind, ProjectKey, Reader, Store};
use lorekeep_types::requests::Status;
use lorekeep_types::{Error, Health, Kind, LlmStatus, ModelStatus, Permission, Result, Stats};

use crate::background::Background;
use crate::outage::Outage;
use crate::{Clock, Engine, Principal};

const POLL: Duration = Duration::from_millis(500);
/// Each try is a request, and so counts towards the cap.
const LONGEST_PAUSE: Duration = Duration::from_secs(900);
const JOBS: [JobKind; 2] = [JobKind::Reflect, JobKind::Read];
/// The rest are code, configuration, or about other memories.
pub(crate) const KINDS_READ: [Kind; 10] = [
    Kind::Fact,
    Kind::Decision,
    Kind::Procedure,
    Kind::Pattern,
    Kind::Preference,
    Kind::Observation,
    Kind::Issue,
    Kind::Task,
    Kind::Event,
    Kind::Message,
];

#[derive(Clone)]
pub struct LlmOptions {
    pub provider: Provider,
    /// The most requests in a day, by all the servers on a store together.
    pub daily_cap: u32,
}

pub(crate) struct LlmWork {
    llm: Llm,
    daily_cap: u32,
    outage: Outage,
    store: Arc<Store>,
    clock: Arc<dyn Clock>,
}

impl LlmWork {
    pub(crate) fn start(
        options: LlmOptions,
        store: &Arc<Store>,
        clock: &Arc<dyn Clock>,
    ) -> Result<(Arc<Self>, Background)> {
        let work = Arc::new(Self {
            llm: Llm::new(options.provider),
            daily_cap: options.daily_cap,
            outage: Outage::new("LLM", LONGEST_PAUSE),
            store: Arc::clone(store),
            clock: Arc::clone(clock),
        });
        let own = Arc::clone(&work);
        Ok((work, Background::start("llm", POLL, move || own.round())?))
    }

    pub(crate) fn status(
        &self,
        reader: &Reader<'_>,
        projects: Option<&[ProjectKey]>,
    ) -> Result<LlmStatus> {
        let usage = reader.llm_usage(self.clock.now())?;
        let [reflections, readings] =
            [reader.backlog(JOBS[0], projects)?, reader.backlog(JOBS[1], projects)?];
        Ok(LlmStatus {
            model: ModelStatus {
                name: self.llm.name(),
                health: self
                    .outage
                    .cause()
                    .map_or(Health::Ready, |error| Health::Failing { error }),
            },
            daily_cap: self.daily_cap,
            requests_today: usage.requests,
            tokens_today: usage.tokens,
            pending: reflections.pending + readings.pending,
            failed: reflections.failed + readings.failed,
        })
    }
}

impl Engine {
    /// Queues what was saved before there was an LLM, and retries whatever has failed.
    pub fn backfill_llm(&self, who: &Principal) -> Result<Stats> {
        who.require(Permission::Admin)?;
        let (work, _) = self.llm.as_ref().ok_or_else(|| {
            Error::conflict(
                "No LLM is set up. Set llm to ollama:MODEL or openai:MODEL, and restart.",
            )
        })?;
        self.store.write_each_range(|writer, memories| {
            JOBS.into_iter()
                .try_for_each(|kind| writer.retry_failed_jobs(kind, memories.clone()))?;
            writer.enqueue_unread(&KINDS_READ, memories)
        })?;
        let all = (i64::MAX, u32::MAX as usize);
        let reflections =
            self.store.read(|reader| reader.reflections(None, false, all, self.clock.now()))?;
        let unwritten = reflections.iter().filter(|reflection| reflection.written.is_none());
        self.store.write_each(unwritten, |writer, reflection| {
            // Its memories may have been erased since it was read.
            writer.each_memory(&reflection.cited[..1], |first| {
                writer.enqueue(JobKind::Reflect, first.key)
            })
        })?;
        self.note(who, "backfill_llm", None)?;
        work.outage.end();
        self.stats(who, &Status::default())
    }
}
