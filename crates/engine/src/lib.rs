//! Lorekeep's use cases, free of any transport or database.
//!
//! Every call takes the [`Principal`] on whose behalf it runs, and checks it in `access`. Calls
//! block; background work runs on threads of the engine's own.

mod access;
mod audit;
mod background;
mod backups;
mod browsers;
mod chores;
mod clock;
mod conflicts;
mod defaults;
mod embedding;
mod export;
mod graph;
mod hits;
mod idempotency;
mod import;
mod indexer;
mod insights;
mod lease;
mod llm;
mod loader;
mod maintenance;
mod masking;
mod memories;
mod oauth;
mod outage;
mod projects;
mod recall;
mod reimport;
mod reranking;
mod secret;
mod sessions;
mod sign_in;
mod signal;
mod status;
mod tasks;
mod tokens;
mod usage;

use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use access::Principal;
pub use audit::note_local_deed;
pub use backups::BackupOptions;
pub use browsers::BROWSER_LIFETIME;
pub use clock::{Clock, SystemClock};
pub use llm::LlmOptions;
pub use lorekeep_store::OAuthClient;
pub use oauth::{Consent, OAuthTokens, Redemption};
pub use secret::{Secret, SecretHash, random_bits};
pub use sign_in::{Keys, PAIRING_TOKEN};

use background::Background;
use embedding::Embeddings;
use indexer::Indexer;
use llm::LlmWork;
use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_store::Store;
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Defaults, Result};
use maintenance::Maintenance;
use memories::Models;
use reranking::Reranking;
use tasks::TaskRunner;
use usage::Uses;

pub struct Options {
    /// Without one, recall is by keyword.
    pub embedder: Option<EmbedderChoice>,
    /// Without one, facts, traits and reflections come from rules alone.
    pub llm: Option<LlmOptions>,
    pub hub: Hub,
    pub keys: Keys,
    /// Who is taken to be calling when a connection does not say.
    pub default_user: Option<String>,
    pub default_device: Option<String>,
    /// The jobs that run each day. With none, nothing does.
    pub maintenance: Vec<Upkeep>,
    pub backups: Option<BackupOptions>,
    pub masks_credentials: bool,
    pub clock: Arc<dyn Clock>,
}

impl Options {
    /// With no model, no token, no maintenance and no backups.
    pub fn new(hub: Hub) -> Self {
        Self {
            embedder: None,
            llm: None,
            hub,
            keys: Keys::default(),
            default_user: None,
            default_device: None,
            maintenance: Vec::new(),
            backups: None,
            masks_credentials: true,
            clock: Arc::new(SystemClock),
        }
    }
}

/// Dropping it stops the background work, which resumes at the next start.
pub struct Engine {
    _background: [Background; 5],
    llm: Option<(Arc<LlmWork>, Background)>,
    maintenance: Arc<Maintenance>,
    embeddings: Embeddings,
    compared: conflicts::Compared,
    indexer: Arc<Indexer>,
    tasks: Arc<TaskRunner>,
    reranking: Reranking,
    store: Arc<Store>,
    clock: Arc<dyn Clock>,
    keys: Keys,
    proxy_users: sign_in::ProxyUsers,
    keeper: Option<Arc<backups::Keeper>>,
    masks_credentials: bool,
    default_names: defaults::DefaultNames,
}

impl Engine {
    /// Returns at once; the model loads in the background.
    pub fn start(store: Store, options: Options) -> Result<Self> {
        let (store, clock) = (Arc::new(store), options.clock);
        let embeddings = Embeddings::start(options.embedder, options.hub.clone(), &store, &clock)?;
        let (uses, noting_uses) = Uses::start(&store)?;
        let models = Models { has_embedder: embeddings.is_on(), has_llm: options.llm.is_some() };
        let (indexer, indexing) = Indexer::start(&store)?;
        let (tasks, running_tasks) = TaskRunner::start(&store, &clock, &indexer, models)?;
        let maintenance = Arc::new(Maintenance {
            store: Arc::clone(&store),
            clock: Arc::clone(&clock),
            uses,
            models,
            jobs: options.maintenance,
            is_stopping: false.into(),
        });
        let keeper = options.backups.map(backups::Keeper::new).map(Arc::new);
        let compared = conflicts::Compared::default();
        Ok(Self {
            _background: [
                conflicts::start_comparing(&store, &clock, &embeddings, Arc::clone(&compared))?,
                chores::start(&maintenance, keeper.clone())?,
                noting_uses,
                running_tasks,
                indexing,
            ],
            llm: options.llm.map(|llm| LlmWork::start(llm, &store, &clock)).transpose()?,
            maintenance,
            embeddings,
            compared,
            indexer,
            tasks,
            reranking: Reranking::new(options.hub),
            store,
            clock,
            keys: options.keys,
            proxy_users: Default::default(),
            keeper,
            masks_credentials: options.masks_credentials,
            default_names: defaults::DefaultNames::new(Defaults {
                user: options.default_user,
                device: options.default_device,
            }),
        })
    }

    /// Makes the calls that are doing long work return soon, so that the server can stop.
    pub fn interrupt(&self) {
        self.maintenance.is_stopping.store(true, Ordering::Relaxed);
        self.tasks.interrupt();
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.clock.now()
    }

    /// Fails while the store cannot be read.
    pub fn check_ready(&self) -> Result<()> {
        self.store.read(|reader| reader.corpus(Some(&[])))?;
        Ok(())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.interrupt();
    }
}
