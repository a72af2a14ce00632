//! What all handlers share, and their way to the engine.

use std::sync::Arc;
use std::time::Duration;

use lorekeep_engine::{Engine, Principal};
use lorekeep_types::{Result, Zone};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::failure::{crashed, overloaded};
use crate::throttle::Throttle;
use crate::{Options, Profile};

/// Calls beyond this wait their turn instead of each taking a thread and a connection.
const CONCURRENT_CALLS: usize = 32;
const CONCURRENT_WRITES: usize = 16;
const CONCURRENT_DOWNLOADS: usize = 4;
const CONCURRENT_FETCHES: usize = 4;
const PERMIT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct App {
    pub engine: Arc<Engine>,
    pub options: Arc<Options>,
    /// Our own comes first.
    pub(crate) profiles: Arc<[&'static Profile]>,
    pub(crate) shutdown: CancellationToken,
    pub(crate) throttle: Arc<Throttle>,
    pub(crate) body_bytes: Arc<Semaphore>,
    pub(crate) downloads: Arc<Semaphore>,
    /// Each fetch of an OAuth client's metadata document takes a permit.
    pub(crate) fetches: Arc<Semaphore>,
    calls: Arc<Semaphore>,
    writers: Arc<Semaphore>,
}

impl App {
    pub(crate) fn new(
        engine: Arc<Engine>,
        options: Options,
        profiles: Vec<&'static Profile>,
        shutdown: CancellationToken,
    ) -> Self {
        let permits = |count| Arc::new(Semaphore::new(count));
        Self {
            engine,
            shutdown,
            throttle: Arc::new(Throttle::new(options.rate_limit)),
            profiles: profiles.into(),
            body_bytes: permits(options.bounds.body_bytes),
            downloads: permits(CONCURRENT_DOWNLOADS),
            fetches: permits(CONCURRENT_FETCHES),
            calls: permits(CONCURRENT_CALLS),
            writers: permits(CONCURRENT_WRITES),
            options: Arc::new(options),
        }
    }

    /// Returns the profile that is served at `/mcp` and `/sse`.
    pub(crate) fn profile(&self) -> &'static Profile {
        self.options.profile.unwrap_or(self.profiles[0])
    }

    /// Runs an operation of any API. A write is done once for each idempotency key.
    pub(crate) async fn run<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        who: Principal,
        (operation, writes): (&'static str, bool),
        arguments: Value,
        work: impl FnOnce(&Engine, Principal, Value) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // An argument that is no zone, or that the operation lacks, is refused when it is parsed.
        let named = arguments["timezone"].as_str().and_then(|name| name.parse().ok());
        let zone: Zone = named.unwrap_or_else(|| who.labels().timezone.clone());
        self.call_or_write(writes, move |engine| {
            let work = |who, arguments| zone.enter(|| work(engine, who, arguments));
            if writes {
                engine.run_once(who, operation, arguments, work)
            } else {
                work(who, arguments)
            }
        })
        .await
    }

    /// Writes take turns in the store. Most wait for theirs here, where they hold no thread that a
    /// read could use.
    pub async fn call_or_write<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !writes {
            return self.call(work).await;
        }
        let permit = acquire(&self.writers, "too many writes are waiting").await?;
        self.call(move |engine| (work(engine), permit).0).await
    }

    /// The engine blocks, so it runs on another thread. A call whose client has gone stops waiting.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = acquire(&self.calls, "too many calls are waiting").await?;
        let engine = Arc::clone(&self.engine);
        engine.note_call();
        let outcome = tokio::task::spawn_blocking(move || (work(&engine), permit).0).await;
        outcome.unwrap_or_else(|_| Err(crashed()))
    }
}

pub(crate) async fn acquire(queue: &Arc<Semaphore>, if_none: &str) -> Result<OwnedSemaphorePermit> {
    let permit = tokio::time::timeout(PERMIT_TIMEOUT, Arc::clone(queue).acquire_owned()).await;
    permit.ok().and_then(Result::ok).ok_or_else(|| overloaded(if_none))
}
