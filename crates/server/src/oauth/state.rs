//! What the OAuth handlers share.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::App;

const CONCURRENT_FETCHES: usize = 4;

#[derive(Clone)]
pub(super) struct Server {
    pub(super) app: App,
    /// Each fetch of a client's metadata document takes a permit.
    pub(super) fetches: Arc<Semaphore>,
}

impl Server {
    pub(super) fn new(app: App) -> Self {
        Self { app, fetches: Arc::new(Semaphore::new(CONCURRENT_FETCHES)) }
    }
}
