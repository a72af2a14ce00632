//! Gives memories and queries their vectors: at once when that is quick, else through jobs.

mod model;
mod traffic;
mod worker;

use std::sync::Arc;
use std::thread::JoinHandle;

use lorekeep_models::{Embedder, EmbedderChoice, Embedding, Hub, ModelError, Progress, Purpose};
use lorekeep_search::Chunk;
use lorekeep_store::{ChunkVectors, ModelKey, Store};
use lorekeep_types::{Error, Health, ModelStatus, Result, Text};

use crate::Clock;
use crate::loader::{Loader, spawn_thread};
use crate::signal::Signal;
use model::Model;
use traffic::Traffic;
use worker::Worker;

/// A longer memory is embedded by a job, so that its save stays quick.
const INLINE_CHUNKS: usize = 16;
const MOST_WORKERS: usize = 8;

type Load = dyn Fn(&dyn Fn(Progress)) -> Result<Box<dyn Embedder>, ModelError> + Send;

/// An embedder that is yet to be loaded.
pub struct EmbedderSource {
    name: String,
    load: Box<Load>,
}

impl EmbedderSource {
    pub fn new(choice: EmbedderChoice, hub: Hub) -> Self {
        Self { name: choice.name(), load: Box::new(move |report| choice.load(&hub, report)) }
    }
}

pub(crate) struct Embeddings {
    name: String,
    loader: Option<Arc<Loader<Model>>>,
    signal: Arc<Signal>,
    traffic: Arc<Traffic>,
    workers: Vec<JoinHandle<()>>,
}

impl Embeddings {
    pub(crate) fn start(
        source: Option<EmbedderSource>,
        store: &Arc<Store>,
        clock: &Arc<dyn Clock>,
    ) -> Result<Self> {
        let mut embeddings = Self {
            name: "none".to_owned(),
            loader: None,
            signal: Arc::default(),
            traffic: Arc::default(),
            workers: Vec::new(),
        };
        let Some(EmbedderSource { name, load }) = source else {
            model::note_absence(store)?;
            return Ok(embeddings);
        };
        // Weak, so that a stuck download does not keep the database open.
        let (weak_store, load_clock) = (Arc::downgrade(store), Arc::clone(clock));
        let loader = Loader::spawn(name.clone(), Arc::clone(&embeddings.signal), move |report| {
            let embedder = load(report).map_err(|error| error.to_string())?;
            let store = weak_store.upgrade().ok_or("the server is stopping")?;
            Model::adopt(embedder, &store, load_clock.now()).map_err(|error: Error| error.message)
        })?;
        for _ in
            0..std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_WORKERS))
        {
            let worker = Worker {
                store: Arc::clone(store),
                clock: Arc::clone(clock),
                loader: Arc::clone(&loader),
                signal: Arc::clone(&embeddings.signal),
                traffic: Arc::clone(&embeddings.traffic),
            };
            embeddings.workers.push(spawn_thread("embedder", move || worker.run())?);
        }
        embeddings.name = name;
        embeddings.loader = Some(loader);
        Ok(embeddings)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.loader.is_some()
    }

    pub(crate) fn status(&self) -> ModelStatus {
        ModelStatus {
            name: self.name.clone(),
            health: self.loader.as_ref().map_or(Health::Off, |loader| loader.health()),
        }
    }

    /// Call after committing a job.
    pub(crate) fn wake(&self) {
        self.signal.ring();
    }

    /// On failure, says why there is no embedding.
    pub(crate) fn of_query(&self, query: &str) -> Result<(ModelKey, Embedding), Health> {
        let model = self.loader.as_ref().ok_or(Health::Off)?.soon()?;
        let _ahead_of_jobs = self.traffic.enter();
        let embedding = model
            .embed(&[query], Purpose::Query)
            .map_err(|error| Health::Failing { error: error.to_string() })?;
        embedding.into_iter().next().map(|embedding| (model.key, embedding)).ok_or(Health::Off)
    }

    /// The vectors of a memory being saved, if they can be had without keeping the caller waiting.
    pub(crate) fn of_new_memory(
        &self,
        text: &Text,
        chunks: &[Chunk],
    ) -> Option<(ModelKey, Vec<ChunkVectors>)> {
        if chunks.len() > INLINE_CHUNKS {
            return None;
        }
        let model = self.loader.as_ref()?.soon().ok()?;
        let _ahead_of_jobs = self.traffic.enter_if_calm()?;
        let passages: Vec<_> = chunks.iter().map(|chunk| (text, chunk.span.clone())).collect();
        Some((model.key, model.embed_passages(&passages).ok()?))
    }
}

impl Drop for Embeddings {
    fn drop(&mut self) {
        self.signal.stop();
        for worker in self.workers.drain(..) {
            if worker.join().is_err() {
                tracing::error!("an embedding worker had crashed");
            }
        }
    }
}
