//! What all handlers share, and their way to the engine.

use std::sync::Arc;
use std::time::Duration;

use lorekeep_engine::{Engine, Principal};
use lorekeep_types::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::bounds::overloaded;
use crate::logins::Logins;
use crate::throttle::Throttle;
use crate::{Options, Profile};

/// Calls beyond this wait their turn instead of each taking a thread and a connection.
const CONCURRENT_CALLS: usize = 32;
const CONCURRENT_WRITES: usize = 16;
const CONCURRENT_DOWNLOADS: usize = 4;
const TURN_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct App {
    pub(crate) engine: Arc<Engine>,
    pub(crate) options: Arc<Options>,
    pub(crate) shutdown: CancellationToken,
    pub(crate) throttle: Arc<Throttle>,
    pub(crate) logins: Arc<Logins>,
    pub(crate) body_bytes: Arc<Semaphore>,
    pub(crate) downloads: Arc<Semaphore>,
    calls: Arc<Semaphore>,
    writers: Arc<Semaphore>,
}

impl App {
    pub(crate) fn new(engine: Arc<Engine>, options: Options, shutdown: CancellationToken) -> Self {
        let permits = |count| Arc::new(Semaphore::new(count));
        Self {
            engine,
            shutdown,
            throttle: Arc::new(Throttle::new(options.rate_limit)),
            logins: Arc::default(),
            body_bytes: permits(options.bounds.body_bytes),
            downloads: permits(CONCURRENT_DOWNLOADS),
            calls: permits(CONCURRENT_CALLS),
            writers: permits(CONCURRENT_WRITES),
            options: Arc::new(options),
        }
    }

    /// The one at `/mcp` and `/sse`.
    pub(crate) fn profile(&self) -> &'static Profile {
        self.options.profile.unwrap_or(Profile::OWN)
    }

    /// Runs an operation of any API. A write is done once for each idempotency key.
    pub(crate) async fn run<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        who: Principal,
        (operation, writes): (&'static str, bool),
        arguments: Value,
        work: impl FnOnce(&Engine, Principal, Value) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.call_or_write(writes, move |engine| {
            let work = |who, arguments| work(engine, who, arguments);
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
    pub(crate) async fn call_or_write<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !writes {
            return self.call(work).await;
        }
        let turn = turn(&self.writers, "too many writes are waiting").await?;
        self.call(move |engine| (work(engine), turn).0).await
    }

    /// The engine blocks, so it runs on another thread. A call whose client has gone stops waiting.
    pub(crate) async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = turn(&self.calls, "too many calls are waiting").await?;
        let engine = Arc::clone(&self.engine);
        let outcome = tokio::task::spawn_blocking(move || (work(&engine), turn).0).await;
        outcome.unwrap_or_else(|_| Err(crashed()))
    }
}

pub(crate) async fn turn(queue: &Arc<Semaphore>, if_none: &str) -> Result<OwnedSemaphorePermit> {
    let turn = tokio::time::timeout(TURN_PATIENCE, Arc::clone(queue).acquire_owned()).await;
    turn.ok().and_then(Result::ok).ok_or_else(|| overloaded(if_none))
}

pub(crate) fn crashed() -> Error {
    Error::internal(
        "The server hit a bug while handling this call. Please report it, with the server's log.",
    )
}
