//! Another tenant, who keeps saving at a steady rate while something large is done.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use crate::server::Server;
use crate::times::Times;

const INTERVAL: Duration = Duration::from_millis(100);
const CLIENTS: u32 = 4;

pub(super) struct Saver<'a> {
    server: &'a Server,
    texts: &'a [String],
    sent: AtomicUsize,
}

#[derive(Default)]
pub(super) struct Saves {
    pub(super) times: Times,
    failed: usize,
}

impl<'a> Saver<'a> {
    pub(super) fn new(server: &'a Server, texts: &'a [String]) -> Self {
        Self { server, texts, sent: AtomicUsize::new(0) }
    }

    /// Each save is timed from when it was due. Timed from when it was sent, a stall of a minute
    /// would count as one slow save for each client, and vanish from the percentiles.
    pub(super) fn during<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Saves)> {
        // A save costs more in a large project, so each measure starts a new one. It is persistent, so
        // that its saves give maintenance nothing to do.
        let project = &format!("neighbour-{}", self.sent.load(Ordering::Relaxed));
        self.server.post("/projects", &json!({"name": project, "persistent": true}))?;
        let (started, ended) = (Instant::now(), OnceLock::new());
        let (sender, outcomes) = mpsc::channel();
        let client = |first: u32| {
            for turn in (first..).step_by(CLIENTS as usize) {
                let due = started + INTERVAL * turn;
                thread::sleep(due.saturating_duration_since(Instant::now()));
                if ended.get().is_some_and(|ended| due > *ended) {
                    break;
                }
                let outcome = self.save(project).inspect_err(|error| eprintln!("{error:#}"));
                _ = sender.send((due.elapsed(), outcome.is_err()));
            }
        };
        let outcome = thread::scope(|scope| {
            (0..CLIENTS).for_each(|first| _ = scope.spawn(move || client(first)));
            let outcome = work();
            ended.get_or_init(Instant::now);
            outcome
        })?;
        let mut saves = Saves::default();
        for (time, has_failed) in outcomes.try_iter() {
            saves.times.add(time);
            saves.failed += usize::from(has_failed);
        }
        Ok((outcome, saves))
    }

    fn save(&self, project: &str) -> Result<()> {
        let text = &self.texts[self.sent.fetch_add(1, Ordering::Relaxed) % self.texts.len()];
        self.server.post("/memories", &json!({"content": text, "project": project})).map(drop)
    }
}

impl fmt::Display for Saves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, slow, slowest] = [50, 99, 100].map(|percent| self.times.percentile(percent));
        write!(f, "{} saves", self.times.count())?;
        if self.failed > 0 {
            write!(f, ", **{} failed**", self.failed)?;
        }
        write!(f, ": p50 {median:.0}, p99 {slow:.0}, max {slowest:.0} ms")
    }
}
