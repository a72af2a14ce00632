//! Leaves a failing provider alone for a while, so that nothing waits on it each time.

use std::time::{Duration, Instant};

use lorekeep_types::Health;
use parking_lot::Mutex;

use crate::base::backoff;

const MAX_ASKED_PAUSE: Duration = Duration::from_secs(3600);

pub(crate) struct Outage {
    provider: &'static str,
    max_pause: Duration,
    failure: Mutex<Option<Failure>>,
}

struct Failure {
    cause: String,
    count: u32,
    paused_until: Instant,
}

impl Outage {
    pub(crate) fn new(provider: &'static str, max_pause: Duration) -> Self {
        Self { provider, max_pause, failure: Mutex::default() }
    }

    pub(crate) fn record(&self, cause: &str, asked_pause: Option<Duration>) {
        let mut failure = self.failure.lock();
        let count = failure.as_ref().map_or(0, |failure| failure.count + 1);
        if count == 0 {
            tracing::warn!(cause, "the {} is unavailable; will keep trying", self.provider);
        }
        let pause = backoff(count, self.max_pause)
            .max(asked_pause.unwrap_or_default().min(MAX_ASKED_PAUSE));
        *failure =
            Some(Failure { cause: cause.to_owned(), count, paused_until: Instant::now() + pause });
    }

    pub(crate) fn end(&self) {
        self.failure.lock().take();
    }

    /// Returns why the last call failed, if it did.
    pub(crate) fn cause(&self) -> Option<String> {
        self.failure.lock().as_ref().map(|failure| failure.cause.clone())
    }

    pub(crate) fn health(&self) -> Health {
        self.cause().map_or(Health::Ready, |error| Health::Failing { error })
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.failure.lock().as_ref().is_some_and(|failure| Instant::now() < failure.paused_until)
    }
}
