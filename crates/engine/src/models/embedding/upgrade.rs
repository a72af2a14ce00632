//! Moves a store to the multilingual model. The former model answers until every memory has the new vectors.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};

use lorekeep_models::{EmbedderChoice, Embedding, Hub, Purpose};
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::is_foreign;
use lorekeep_store::{ProjectSet, Reader};
use lorekeep_types::{ModelStatus, Result};
use parking_lot::Mutex;

use super::adoption::{adopt, adopted_name};
use super::model::{MAX_YIELD, Missing, Model, ModelLocation};
use crate::base::{ActiveCalls, Database, Signal};

use crate::models::loader::Loader;

/// The store has this setting once other languages have turned up, so that every server follows.
const HAS_OTHER_LANGUAGES: &str = "has_other_languages";
/// A stray quotation should not have a large store embedded again, so it takes one more text in another
/// language for each of this many chunks.
const CHUNKS_PER_TEXT: u64 = 500;
const MAX_TEXTS: u64 = 10;
const BATCH_SIZE: usize = 16;
const ANNOUNCEMENT: &str = "Another language than English has turned up, so Lorekeep is moving to its multilingual model, a download of 220 MB. Recall goes on meanwhile. The setting embedder = \"english\" stops that.";
const LATE_ANNOUNCEMENT: &str = "Another language than English has turned up, so Lorekeep has moved to its multilingual model. The setting embedder = \"english\" goes back.";

/// Decides which model a store starts with, and whether it moves on.
pub(super) struct ModelPlan {
    pub(super) setting: EmbedderChoice,
    pub(super) multilingual: EmbedderChoice,
}

impl ModelPlan {
    /// Returns the model to start with, and whether the store may have to move on from it.
    pub(super) fn first(&self, reader: &Reader<'_>, hub: &Hub) -> Result<(EmbedderChoice, bool)> {
        if !self.wants_multilingual(reader)? {
            return Ok((self.setting.clone(), self.setting == EmbedderChoice::Automatic));
        }
        let adopted = adopted_name(reader)?.and_then(|name| EmbedderChoice::downloaded(&name, hub));
        let first = adopted.unwrap_or_else(|| self.multilingual.clone());
        let may_move = first != self.multilingual;
        Ok((first, may_move))
    }

    fn wants_multilingual(&self, reader: &Reader<'_>) -> Result<bool> {
        Ok(match self.setting {
            EmbedderChoice::Automatic => reader.setting(HAS_OTHER_LANGUAGES)?.is_some(),
            _ => self.setting == self.multilingual,
        })
    }
}

pub(super) struct Upgrade {
    db: Database,
    hub: Hub,
    plan: ModelPlan,
    current: Arc<Loader<Model>>,
    calls: Arc<ActiveCalls>,
    signal: Arc<Signal>,
    foreign_texts: AtomicU64,
    is_unannounced: AtomicBool,
    next: Mutex<Option<Arc<Loader<Model>>>>,
    /// The memories up to this key have been embedded by the next model.
    position: AtomicI64,
    embedded: AtomicU64,
    is_done: AtomicBool,
}

impl Upgrade {
    pub(super) fn new(
        db: Database,
        hub: Hub,
        plan: ModelPlan,
        current: Arc<Loader<Model>>,
        calls: Arc<ActiveCalls>,
    ) -> Self {
        Self {
            db,
            hub,
            plan,
            current,
            calls,
            signal: Arc::default(),
            foreign_texts: AtomicU64::default(),
            is_unannounced: AtomicBool::default(),
            next: Mutex::default(),
            position: AtomicI64::default(),
            embedded: AtomicU64::default(),
            is_done: AtomicBool::default(),
        }
    }

    /// Counts a text that is saved or asked, and starts the move if enough were in other languages.
    pub(super) fn notice(&self, text: &str) {
        let has_started = self.next.lock().is_some();
        if !has_started && is_foreign(text, |words| self.unknown_share(words)) {
            let count = self.foreign_texts.fetch_add(1, Relaxed) + 1;
            if let Err(error) = self.start_after(count) {
                tracing::warn!(%error, "could not start the move to the multilingual model");
            }
        }
    }

    /// The English model has one token for a word that it knows, and spells out any other.
    fn unknown_share(&self, words: &[&str]) -> f32 {
        let (text, mut start) = (words.join(" "), 0);
        let embedded = self
            .current
            .wait()
            .ok()
            .and_then(|model| model.embed(&[&text], Purpose::Query).ok()?.pop());
        let Some(Embedding { tokens, .. }) = embedded else { return 0.0 };
        let is_unknown = |word: &&&str| {
            let span = start..start + word.len();
            start = span.end + 1;
            tokens.iter().all(|token| token.span != span)
        };
        words.iter().filter(is_unknown).count() as f32 / words.len() as f32
    }

    fn start_after(&self, texts: u64) -> Result<()> {
        let chunks = self.db.read(|reader| reader.corpus(&ProjectSet::All))?.chunks;
        if texts < (1 + chunks / CHUNKS_PER_TEXT).min(MAX_TEXTS) {
            return Ok(());
        }
        let is_first = self.db.store.write(|writer| -> Result<_> {
            let is_first = !self.plan.wants_multilingual(writer)?;
            writer.set_setting(HAS_OTHER_LANGUAGES, "true")?;
            Ok(is_first)
        })?;
        if is_first {
            tracing::info!("{ANNOUNCEMENT}");
            self.is_unannounced.store(true, Relaxed);
        }
        self.start()
    }

    pub(super) fn take_announcement(&self) -> Option<String> {
        self.is_unannounced
            .swap(false, Relaxed)
            .then(|| if self.is_done() { LATE_ANNOUNCEMENT } else { ANNOUNCEMENT }.to_owned())
    }

    /// Returns the name of the model that the store moves to.
    pub(super) fn name(&self) -> String {
        self.plan.multilingual.name()
    }

    pub(super) fn is_done(&self) -> bool {
        self.is_done.load(Relaxed)
    }

    /// While the move goes on, returns the next model and how many memories it has embedded.
    pub(super) fn progress(&self) -> Option<(ModelStatus, u64)> {
        let health = self.next()?.health();
        Some((ModelStatus { name: self.name(), health }, self.embedded.load(Relaxed)))
    }

    fn next(&self) -> Option<Arc<Loader<Model>>> {
        self.next.lock().clone().filter(|_| !self.is_done())
    }

    pub(super) fn start_if_wanted(&self) -> Result<()> {
        let has_started = self.next.lock().is_some();
        let is_due = !has_started && self.db.read(|reader| self.plan.wants_multilingual(reader))?;
        if is_due { self.start() } else { Ok(()) }
    }

    fn start(&self) -> Result<()> {
        let (hub, choice) = (self.hub.clone(), self.plan.multilingual.clone());
        // The reference is weak, so that a stuck download does not keep the database open.
        let (store, clock) = (Arc::downgrade(&self.db.store), Arc::clone(&self.db.clock));
        let mut next = self.next.lock();
        if next.is_some() {
            return Ok(());
        }
        let loader = Loader::spawn(choice.name(), Arc::clone(&self.signal), move |report| {
            let embedder = choice.load(&hub, report).map_err(|error| error.to_string())?;
            let store = store.upgrade().ok_or("the server is stopping")?;
            let key = store.write(|writer| writer.register_model(embedder.identity(), clock.now()));
            Model::new(key.map_err(|error| error.to_string())?, embedder, ModelLocation::Local)
                .map_err(|error| error.to_string())
        })?;
        *next = Some(loader);
        Ok(())
    }

    /// Embeds a few memories, or ends the move. Returns whether there was any work.
    pub(super) fn round(&self) -> Result<bool> {
        let Some(Ok(model)) = self.next().map(|next| next.get()) else {
            return Ok(false);
        };
        // The former model is adopted as it loads, which must not come after the next one is.
        let Ok(former) = self.current.get() else { return Ok(false) };
        let (store, after) = (&self.db.store, MemoryKey(self.position.load(Relaxed)));
        let memories =
            store.read(|reader| reader.unembedded_after(after, model.space.key, BATCH_SIZE))?;
        if memories.is_empty() {
            self.current.pause();
            // Jobs take up what has failed or changed meanwhile.
            let adopted = adopt(store, &self.name(), model.embedder.as_ref(), self.db.now());
            self.is_done.store(adopted.is_ok(), Relaxed);
            self.current.replace(if adopted.is_ok() { model } else { former });
            adopted?;
            tracing::info!("the store has moved to the multilingual model");
        } else {
            self.embed(&model, &memories)?;
        }
        Ok(true)
    }

    fn embed(&self, model: &Model, memories: &[MemoryKey]) -> Result<()> {
        let mut done = Vec::new();
        for memory in memories {
            let Missing { chunks, inputs, .. } =
                self.db.read(|reader| model.missing(reader, *memory))?;
            for (chunk, input) in chunks.into_iter().zip(inputs.chunks(1)) {
                self.calls.wait_until_idle(MAX_YIELD);
                done.extend(
                    model
                        .embed_passages(input)
                        .into_iter()
                        .flatten()
                        .map(|vectors| (chunk, vectors)),
                );
            }
        }
        self.db.store.write_each(&done, |writer, (chunk, vectors)| {
            writer.add_vectors(model.space.key, *chunk, vectors)
        })?;
        memories.last().inspect(|last| self.position.store(last.0, Relaxed));
        self.embedded.fetch_add(memories.len() as u64, Relaxed);
        Ok(())
    }
}

impl Drop for Upgrade {
    fn drop(&mut self) {
        self.signal.stop();
    }
}
