//! Many clients at once, for long enough to show a leak.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use super::bench::{Bench, PROJECT, report};
use super::probes;
use crate::server::Server;

const CLIENTS: u32 = 64;
/// A client pauses this long between its steps.
const PAUSE: Duration = Duration::from_secs(1);
const SAMPLES: u32 = 10;

impl Bench {
    pub(super) fn under_load(&self, minutes: u64) -> Result<()> {
        let copy = self.copy_of_filled()?;
        let (server, length) = (self.start(copy.path())?, Duration::from_mins(minutes));
        let (end, steps, errors) =
            (Instant::now() + length, AtomicUsize::new(0), AtomicUsize::new(0));
        let client = || {
            while Instant::now() < end {
                if let Err(error) = self.step(&server, steps.fetch_add(1, Ordering::Relaxed)) {
                    errors.fetch_add(1, Ordering::Relaxed);
                    eprintln!("{error:#}");
                }
                thread::sleep(PAUSE);
            }
        };
        let sample = |_| {
            thread::sleep(length / SAMPLES);
            Ok(format!("{:.0}", server.resident_megabytes()?))
        };
        let samples = thread::scope(|scope| {
            (0..CLIENTS).for_each(|_| _ = scope.spawn(client));
            (0..SAMPLES).map(sample).collect::<Result<Vec<_>>>()
        })?;
        let load = format!("{minutes} minutes of {CLIENTS} clients at 100k");
        let result = format!("{} in {} steps", errors.into_inner(), steps.into_inner());
        report(&format!("Errors in {load}"), result, "none");
        report("Resident memory at each tenth of that", samples.join(", ") + " MB", "level");
        Ok(())
    }

    /// Most steps are recalls. A memory that is saved is then read, changed and deleted.
    fn step(&self, server: &Server, number: usize) -> Result<()> {
        let (questions, spare) = (&self.texts.questions, self.texts.spare());
        let query = &questions[number / 2 % questions.len()];
        match number % 20 {
            0 => server.post("/sessions", &json!({"project": PROJECT, "task": query})).map(drop),
            1 => server.get(&format!("/memories?project={PROJECT}")).map(drop),
            2..=4 => {
                let memory = json!({"content": spare[number % spare.len()], "project": PROJECT});
                let saved = server.post("/memories", &memory)?;
                let id = saved["id"].as_str().context("a save gave no id")?;
                let path = format!("/memories/{id}");
                server.get(&format!("{path}/inspect"))?;
                server.send("PATCH", &path, Some(&json!({"tags": ["seen"]})))?;
                server.send("DELETE", &path, None).map(drop)
            }
            _ => probes::recall(server, query),
        }
    }
}
