//! Lorekeep's use cases, free of any transport or database.
//!
//! Every call takes the [`Principal`] on whose behalf it runs, and checks it in `access`. Calls
//! block; background work runs on threads of the engine's own.

mod access;
mod background;
mod chores;
mod clock;
mod conflicts;
mod embedding;
mod graph;
mod hits;
mod lease;
mod loader;
mod memories;
mod projects;
mod recall;
mod reranking;
mod secret;
mod sessions;
mod signal;
mod status;
mod tokens;

use std::sync::Arc;

pub use access::Principal;
pub use clock::{Clock, SystemClock};
pub use secret::{Secret, SecretHash, random_bits};

use background::Background;
use embedding::Embeddings;
use lorekeep_models::{EmbedderChoice, Hub};
use lorekeep_store::Store;
use lorekeep_types::{Permission, Result};
use reranking::Reranking;

pub struct Options {
    /// Without one, recall is by keyword.
    pub embedder: Option<EmbedderChoice>,
    pub hub: Hub,
    /// The token of the bridge and the CLI.
    pub pairing_token: Option<SecretHash>,
    /// The token from the settings, and its scopes.
    pub configured_token: Option<(SecretHash, Vec<Permission>)>,
    /// Who is taken to be calling when a connection does not say.
    pub default_user: Option<String>,
    pub default_device: Option<String>,
    pub clock: Arc<dyn Clock>,
}

impl Options {
    /// With no embedder and no token.
    pub fn new(hub: Hub) -> Self {
        Self {
            embedder: None,
            hub,
            pairing_token: None,
            configured_token: None,
            default_user: None,
            default_device: None,
            clock: Arc::new(SystemClock),
        }
    }
}

/// Dropping it stops the background work, which resumes at the next start.
pub struct Engine {
    _background: [Background; 2],
    embeddings: Embeddings,
    reranking: Reranking,
    store: Arc<Store>,
    clock: Arc<dyn Clock>,
    pairing_token: Option<SecretHash>,
    configured_token: Option<(SecretHash, Vec<Permission>)>,
    default_user: Option<String>,
    default_device: Option<String>,
}

impl Engine {
    /// Returns at once; the model loads in the background.
    pub fn start(store: Store, options: Options) -> Result<Self> {
        let (store, clock) = (Arc::new(store), options.clock);
        let embeddings = Embeddings::start(options.embedder, options.hub.clone(), &store, &clock)?;
        Ok(Self {
            _background: [
                conflicts::start_comparing(&store, &clock, &embeddings)?,
                chores::start(&store, &clock)?,
            ],
            embeddings,
            reranking: Reranking::new(options.hub),
            store,
            clock,
            pairing_token: options.pairing_token,
            configured_token: options.configured_token,
            default_user: options.default_user,
            default_device: options.default_device,
        })
    }

    /// Fails while the store cannot be read.
    pub fn check_ready(&self) -> Result<()> {
        self.store.read(|reader| reader.corpus(Some(&[])))?;
        Ok(())
    }
}
