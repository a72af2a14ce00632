//! Leaves a failing provider alone for a while, so that recall does not wait on it each time.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::signal::backoff;

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Outage(Mutex<Option<Failure>>);

struct Failure {
    cause: String,
    count: u32,
    paused_until: Instant,
}

impl Outage {
    pub(super) fn record(&self, cause: &str, asked_pause: Option<Duration>) {
        let mut failure = self.0.lock();
        let count = failure.as_ref().map_or(0, |failure| failure.count + 1);
        if count == 0 {
            tracing::warn!(cause, "the embedder is unavailable; will keep trying");
        }
        let pause = backoff(count, LONGEST_PAUSE)
            .max(asked_pause.unwrap_or_default().min(LONGEST_ASKED_PAUSE));
        *failure =
            Some(Failure { cause: cause.to_owned(), count, paused_until: Instant::now() + pause });
    }

    pub(super) fn end(&self) {
        self.0.lock().take();
    }

    /// Of the last call, if it failed.
    pub(super) fn cause(&self) -> Option<String> {
        self.0.lock().as_ref().map(|failure| failure.cause.clone())
    }

    pub(super) fn is_paused(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|failure| Instant::now() < failure.paused_until)
    }
}
