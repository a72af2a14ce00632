//! Lorekeep's use cases, free of any transport or database.
//!
//! Every call takes the [`Principal`] on whose behalf it runs, and checks it in `access`. Calls
//! block; background work runs on threads of the engine's own.

mod access;
mod clock;
mod embedding;
mod loader;
mod memories;
mod projects;
mod recall;
mod remember;
mod secret;
mod signal;
mod status;
mod tokens;

use std::sync::Arc;

pub use access::Principal;
pub use clock::{Clock, SystemClock};
pub use embedding::EmbedderSource;
pub use secret::{Secret, SecretHash, random_bits};

use embedding::Embeddings;
use lorekeep_store::Store;
use lorekeep_types::{Permission, Result};

pub struct Options {
    /// Without one, recall is by keyword.
    pub embedder: Option<EmbedderSource>,
    /// The token of the bridge and the CLI.
    pub pairing_token: Option<SecretHash>,
    /// The token from the settings, and its scopes.
    pub configured_token: Option<(SecretHash, Vec<Permission>)>,
    pub clock: Arc<dyn Clock>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            embedder: None,
            pairing_token: None,
            configured_token: None,
            clock: Arc::new(SystemClock),
        }
    }
}

/// Dropping it stops the background work, which resumes at the next start.
pub struct Engine {
    embeddings: Embeddings,
    store: Arc<Store>,
    clock: Arc<dyn Clock>,
    pairing_token: Option<SecretHash>,
    configured_token: Option<(SecretHash, Vec<Permission>)>,
}

impl Engine {
    /// Returns at once; the model loads in the background.
    pub fn start(store: Store, options: Options) -> Result<Self> {
        let Options { embedder, pairing_token, configured_token, clock } = options;
        let store = Arc::new(store);
        let embeddings = Embeddings::start(embedder, &store, &clock)?;
        Ok(Self { embeddings, store, clock, pairing_token, configured_token })
    }

    /// Fails while the store cannot be read.
    pub fn check_ready(&self) -> Result<()> {
        self.store.read(|reader| reader.corpus(Some(&[])))?;
        Ok(())
    }
}
