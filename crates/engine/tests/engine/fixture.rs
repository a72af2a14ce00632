use std::sync::Arc;

use jiff::Timestamp;
use lorekeep_engine::{Clock, Engine, Keys, Options, Principal, SecretHash};
use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_store::{Key, Store};
use lorekeep_testkit::{TestDatabase, eventually, model_dir};
use lorekeep_types::requests::{Batch, NewToken, Recall, Remember, Request, Status};
use lorekeep_types::{Health, Labels, Recalled, Result, Saved, Stats};
use parking_lot::Mutex;
use serde_json::{Value, json};

const TOKEN: &str = "owner";
/// Stores move to the first release's multilingual model here, since not every mirror of the hub has today's.
pub(crate) const MULTILINGUAL: EmbedderChoice = EmbedderChoice::FormerMultilingual;

/// Real time, moved by whole days.
#[derive(Default)]
pub(crate) struct TestClock(Mutex<i64>);

impl TestClock {
    pub(crate) fn days(&self) -> i64 {
        *self.0.lock()
    }

    pub(crate) fn skip_days(&self, days: i64) {
        *self.0.lock() += days;
    }
}

impl Clock for TestClock {
    fn now(&self) -> Timestamp {
        Timestamp::from_microsecond(
            Timestamp::now().as_microsecond() + *self.0.lock() * 86_400_000_000,
        )
        .unwrap()
    }
}

pub(crate) struct Fixture {
    pub(crate) engine: Engine,
    pub(crate) who: Principal,
    pub(crate) clock: Arc<TestClock>,
    pub(crate) database: Arc<TestDatabase>,
}

/// On PostgreSQL a key changes every query's values, so the whole suite runs with one.
pub(crate) fn key_for(database: &TestDatabase) -> Option<Key> {
    matches!(database, TestDatabase::Postgres(_)).then(|| "7".repeat(64).parse().unwrap())
}

pub(crate) fn real_model() -> Option<EmbedderChoice> {
    Some(EmbedderChoice::English)
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let fixture = Self::with(real_model());
        fixture.wait_until_embedded();
        fixture
    }

    pub(crate) fn keyword_only() -> Self {
        Self::with(None)
    }

    pub(crate) fn with(embedder: Option<EmbedderChoice>) -> Self {
        Self::with_hub(embedder, Hub::new(model_dir().into()))
    }

    pub(crate) fn with_hub(embedder: Option<EmbedderChoice>, hub: Hub) -> Self {
        Self::open(Arc::default(), embedder, hub)
    }

    pub(crate) fn restart(self, embedder: Option<EmbedderChoice>) -> Self {
        drop(self.engine);
        Self::on(self.database, embedder)
    }

    pub(crate) fn on(database: Arc<TestDatabase>, embedder: Option<EmbedderChoice>) -> Self {
        Self::open(database, embedder, Hub::new(model_dir().into()))
    }

    fn open(database: Arc<TestDatabase>, embedder: Option<EmbedderChoice>, hub: Hub) -> Self {
        Self::start(
            database,
            Options { embedder, multilingual_embedder: MULTILINGUAL, ..Options::new(hub) },
        )
    }

    /// Recall is by keyword only, unless `change` says otherwise.
    pub(crate) fn set_up(database: Arc<TestDatabase>, change: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::new(Hub::new(model_dir().into()));
        change(&mut options);
        Self::start(database, options)
    }

    fn start(database: Arc<TestDatabase>, options: Options) -> Self {
        let (store, clock) = (
            Store::open(&database.location(), key_for(&database).as_ref()).unwrap(),
            Arc::new(TestClock::default()),
        );
        let keys = Keys { pairing_token: Some(SecretHash::of(TOKEN)), ..options.keys };
        let options = Options { keys, clock: clock.clone(), ..options };
        let engine = Engine::start(store, options).unwrap();
        Self {
            who: engine.access().authenticate(TOKEN, Labels::default()).unwrap(),
            engine,
            clock,
            database,
        }
    }

    /// Later calls come from a folder with this identity.
    pub(crate) fn enter(&mut self, folder: &str) {
        self.connect(Labels { project: Some(folder.into()), ..Labels::default() });
    }

    /// Later calls are the owner's, with these labels.
    pub(crate) fn connect(&mut self, labels: Labels) {
        self.who = self.engine.access().authenticate(TOKEN, labels).unwrap();
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Later calls use a new token.
    pub(crate) fn switch_to_token(&mut self, request: Value) {
        let issued =
            self.engine.tokens().create(&self.who, NewToken::parse(request).unwrap()).unwrap();
        self.who = self.engine.access().authenticate(&issued.token, Labels::default()).unwrap();
    }

    /// A string stands for `{"content": string}`.
    pub(crate) fn try_save(&self, memory: impl Into<Value>) -> Result<Saved> {
        self.engine.memories().remember(&self.who, Remember::parse(wrap("content", memory.into()))?)
    }

    #[track_caller]
    pub(crate) fn save(&self, memory: impl Into<Value>) -> Saved {
        self.try_save(memory).unwrap()
    }

    pub(crate) fn save_all<T: Into<Value>>(
        &self,
        memories: impl IntoIterator<Item = T>,
    ) -> Result<Vec<Saved>> {
        let memories: Vec<_> =
            memories.into_iter().map(|memory| wrap("content", memory.into())).collect();
        self.engine.memories().remember_all(&self.who, Batch::parse(json!({"memories": memories}))?)
    }

    /// A string stands for `{"query": string}`.
    pub(crate) fn try_recall(&self, request: impl Into<Value>) -> Result<Recalled> {
        self.engine.recall().search(&self.who, Recall::parse(wrap("query", request.into()))?)
    }

    #[track_caller]
    pub(crate) fn recall(&self, request: impl Into<Value>) -> Recalled {
        self.try_recall(request).unwrap()
    }

    #[track_caller]
    pub(crate) fn excerpts(&self, request: impl Into<Value>) -> Vec<String> {
        self.recall(request).hits.into_iter().map(|hit| hit.excerpt).collect()
    }

    pub(crate) fn stats(&self) -> Stats {
        // The server does this for each call, and an idle replica looks for work only then.
        self.engine.note_call();
        self.engine.status().stats(&self.who, Status::default()).unwrap()
    }

    pub(crate) fn wait_until_embedded(&self) {
        eventually("all is embedded", || {
            Some(self.stats()).filter(|stats| {
                stats.pending == 0 && matches!(stats.embedder.health, Health::Ready | Health::Off)
            })
        });
    }

    /// The doubts that a batch raises change the order of hits, and are found after it is embedded.
    pub(crate) fn wait_until_compared(&self) {
        self.wait_until_embedded();
        eventually("all is compared", || (self.stats().uncompared == 0).then_some(()));
    }
}

fn wrap(name: &str, value: Value) -> Value {
    if value.is_string() { json!({name: value}) } else { value }
}
