//! Gives memories and queries their vectors: at once when that is quick, else through jobs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lorekeep_models::{EmbedderChoice, Embedding, Hub, Purpose};
use lorekeep_store::{Backlog, ChunkVectors, JobKind, PreparedText, ProjectSet, Reader, Store};
use lorekeep_types::{Error, Health, ModelStatus, Result};
use parking_lot::Mutex;

use super::adoption;
use super::model::{MAX_YIELD, Model, ModelLocation, VectorSpace};
use super::upgrade::{ModelPlan, Upgrade};
use super::worker::Worker;
use crate::base::{ActiveCalls, Background, Database, Signal};
use crate::models::loader::Loader;

/// A longer memory is embedded by a job, so that its save stays quick.
const INLINE_CHUNKS: usize = 16;
const MAX_WORKERS: usize = 8;
const LONG_QUEUE: usize = 2000;
const UPGRADE_POLL_INTERVAL: Duration = Duration::from_secs(1);
const COUNT_LIFETIME: Duration = Duration::from_secs(3);

/// Maps a set of projects to when its queue was counted, and its length.
type Counts = HashMap<ProjectSet, (Instant, u64)>;

pub(crate) struct Embeddings {
    /// The server started with this model.
    name: String,
    location: ModelLocation,
    cores: usize,
    loader: Option<Arc<Loader<Model>>>,
    upgrade: Option<Arc<Upgrade>>,
    signal: Arc<Signal>,
    calls: Arc<ActiveCalls>,
    long_queues: Mutex<Counts>,
}

impl Embeddings {
    pub(crate) fn start(
        choice: Option<EmbedderChoice>,
        multilingual: EmbedderChoice,
        hub: &Hub,
        db: &Database,
        background: &mut Background,
    ) -> Result<Arc<Self>> {
        let location = choice.as_ref().map_or(ModelLocation::Local, ModelLocation::of);
        let plan = choice.map(|setting| ModelPlan { setting, multilingual });
        let first =
            plan.as_ref().map(|plan| db.read(|reader| plan.first(reader, hub))).transpose()?;
        let mut embeddings = Self {
            name: first.as_ref().map_or_else(|| "none".to_owned(), |(first, _)| first.name()),
            location,
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            loader: None,
            upgrade: None,
            signal: Arc::default(),
            calls: Arc::default(),
            long_queues: Mutex::default(),
        };
        let Some((plan, (choice, may_move))) = plan.zip(first) else {
            return Ok(Arc::new(embeddings));
        };
        let own_hub = hub.clone();
        // The reference is weak, so that a stuck download does not keep the database open.
        let (weak_store, load_clock) = (Arc::downgrade(&db.store), Arc::clone(&db.clock));
        let loader = Loader::spawn(choice.name(), Arc::clone(&embeddings.signal), move |report| {
            let embedder = choice.load(&own_hub, report).map_err(|error| error.to_string())?;
            let store = weak_store.upgrade().ok_or("the server is stopping")?;
            let key = adoption::adopt(&store, &choice.name(), embedder.as_ref(), load_clock.now());
            Model::new(key.map_err(|error| error.message)?, embedder, ModelLocation::of(&choice))
                .map_err(|error| error.to_string())
        })?;
        if may_move {
            let upgrade = Upgrade::new(
                db.clone(),
                hub.clone(),
                plan,
                Arc::clone(&loader),
                Arc::clone(&embeddings.calls),
            );
            upgrade.start_if_wanted()?;
            let watcher = background.wakeups.watcher();
            // A model that is on its way arrives with no write, so only the wait for a move is idle.
            let round = move |upgrade: &Upgrade| {
                watcher.unless_idle(|| upgrade.start_if_wanted().map(|()| false))?;
                upgrade.round()
            };
            embeddings.upgrade =
                Some(background.repeat("upgrade", UPGRADE_POLL_INTERVAL, upgrade, round)?);
        }
        let max_workers = if embeddings.location == ModelLocation::Local { MAX_WORKERS } else { 1 };
        for _ in 0..embeddings.cores.min(max_workers) {
            let worker = Worker {
                db: db.clone(),
                loader: Arc::clone(&loader),
                signal: Arc::clone(&embeddings.signal),
                calls: Arc::clone(&embeddings.calls),
                upgrade: embeddings.upgrade.clone(),
                watcher: background.wakeups.watcher(),
            };
            background.spawn("embedder", Arc::clone(&embeddings.signal), move || worker.run())?;
        }
        embeddings.loader = Some(loader);
        Ok(Arc::new(embeddings))
    }

    pub(crate) fn is_on(&self) -> bool {
        self.loader.is_some()
    }

    pub(crate) fn space(&self) -> Option<VectorSpace> {
        Some(self.loader.as_ref()?.get().ok()?.space)
    }

    pub(crate) fn status(&self) -> ModelStatus {
        let health = self.loader.as_ref().map_or(Health::Off, |loader| {
            loader.get().map_or_else(|health| health, |model| model.outage.health())
        });
        ModelStatus { name: self.name(), health }
    }

    fn name(&self) -> String {
        let finished = self.upgrade.as_ref().filter(|upgrade| upgrade.is_done());
        finished.map_or_else(|| self.name.clone(), |upgrade| upgrade.name())
    }

    /// While the store moves to another model, returns that and how many memories it has embedded.
    pub(crate) fn upgrade_progress(&self) -> Option<(ModelStatus, u64)> {
        self.upgrade.as_ref()?.progress()
    }

    /// Notes the language of what a caller saves or asks. If the store has begun a move, the first to call is told.
    pub(crate) fn notice_language(&self, text: &str) -> Option<String> {
        let upgrade = self.upgrade.as_ref()?;
        upgrade.notice(text);
        upgrade.take_announcement()
    }

    pub(crate) fn backlog(&self, reader: &Reader<'_>, projects: &ProjectSet) -> Result<Backlog> {
        if !self.is_on() {
            return Ok(Backlog::default());
        }
        // A new model's jobs are queued only once it has loaded.
        if adoption::adopted_name(reader)? != Some(self.name()) {
            let pending = reader.project_counts(projects)?.iter().map(|tally| tally.live).sum();
            return Ok(Backlog { pending, failed: 0 });
        }
        Ok(reader.backlog(JobKind::Embed, projects)?)
    }

    /// Counts the memories that await vectors. Counting a long queue takes longer than a recall, so
    /// that count is reused for a few seconds.
    pub(crate) fn estimate_pending(
        &self,
        reader: &Reader<'_>,
        projects: &ProjectSet,
    ) -> Result<u64> {
        if !reader.has_more_jobs_than(JobKind::Embed, LONG_QUEUE)? {
            return Ok(self.backlog(reader, projects)?.pending);
        }

        let mut counts = self.long_queues.lock();
        counts.retain(|_, (counted_at, _)| counted_at.elapsed() < COUNT_LIFETIME);
        if let Some((_, pending)) = counts.get(projects) {
            return Ok(*pending);
        }
        drop(counts);
        let pending = self.backlog(reader, projects)?.pending;
        self.long_queues.lock().insert(projects.clone(), (Instant::now(), pending));
        Ok(pending)
    }

    pub(crate) fn backfill(&self, store: &Store) -> Result<()> {
        let off = || Error::invalid("Embeddings are off. Choose an embedder, and restart.");
        let loader = self.loader.as_ref().ok_or_else(off)?;
        let model = loader.get().ok();
        store.write_each_range(|writer, memories| {
            writer.retry_failed_jobs(JobKind::Embed, memories.clone())?;
            let Some(model) = &model else { return Ok(()) };
            writer.enqueue_unembedded(model.space.key, memories)
        })?;
        model.inspect(|model| model.outage.end());
        loader.expect_retry();
        self.signal.notify();
        Ok(())
    }

    /// Call this after committing a job.
    pub(crate) fn wake(&self) {
        // Until the model has loaded, a notification would only hurry the loader's next try.
        if self.loader.as_ref().is_some_and(|loader| loader.get().is_ok()) {
            self.signal.notify();
        }
    }

    /// Embedding jobs pause until the guard is dropped.
    pub(crate) fn pause_jobs(&self) -> impl Drop {
        self.calls.enter()
    }

    /// Works like [`Self::wake`], but leaves the cores to the next batch of an import if one follows at once.
    pub(crate) fn wake_after_batch(&self) {
        self.calls.expect_within(MAX_YIELD);
        self.wake();
    }

    /// Waits a little for the calls that have paused the jobs.
    pub(crate) fn yield_to_calls(&self) {
        self.calls.wait_until_idle(MAX_YIELD);
    }

    /// The error says why there is no embedding.
    pub(crate) fn embed_query(&self, query: &str) -> Result<(VectorSpace, Embedding), Health> {
        let model = self.loader.as_ref().ok_or(Health::Off)?.wait()?;
        let embedding = model
            .embed(&[query], Purpose::Query)
            .map_err(|error| Health::Failing { error: error.to_string() })?;
        embedding.into_iter().next().map(|embedding| (model.space, embedding)).ok_or(Health::Off)
    }

    /// Embeds a memory that is being saved, unless that would keep the caller waiting.
    pub(crate) fn embed_new_memory(
        &self,
        prepared: &PreparedText,
    ) -> Option<(VectorSpace, Vec<ChunkVectors>)> {
        let (text, chunks) = prepared.chunks()?;
        if self.location != ModelLocation::Local || chunks.len() > INLINE_CHUNKS {
            return None;
        }
        let model = self.loader.as_ref()?.wait().ok()?;
        let _pause = (self.calls.count() < self.cores).then(|| self.calls.enter())?;
        let inputs = model.inputs(text, chunks.iter().map(|chunk| chunk.span.clone()));
        Some((model.space, model.embed_passages(&inputs).ok()?))
    }
}
