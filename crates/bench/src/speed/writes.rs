//! Whether writes to different projects run side by side on PostgreSQL, and what a frozen replica costs.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::bench::{Bench, report};
use super::relay;
use crate::server::Server;
use crate::times::Times;

const REPLICAS: usize = 3;
const PROJECTS: usize = 16;
const CLIENTS: usize = 48;
const LENGTH: Duration = Duration::from_secs(10);
const FREEZES: usize = 6;
const FROZEN_FOR: Duration = Duration::from_secs(3);

/// Hands out texts, each of which is saved once.
struct Load<'a> {
    texts: &'a [String],
    sent: AtomicUsize,
}

impl Bench {
    /// The servers have no embedder, which would otherwise use up the cores.
    pub(super) fn writes(&self, url: &str, round_trip: Duration) -> Result<()> {
        let host = url.rsplit('@').next().and_then(|rest| rest.split('/').next());
        let host = host
            .filter(|host| host.contains(':'))
            .context("the URL must be like postgres://USER@HOST:PORT/NAME")?;
        let url = url.replacen(host, &relay::start(host.to_owned(), round_trip)?.to_string(), 1);
        let (folder, mut replicas) = (tempfile::tempdir_in(&self.folder)?, Vec::new());
        for own in (0..REPLICAS).map(|number| folder.path().join(number.to_string())) {
            fs::create_dir(&own)?;
            fs::write(
                own.join("config.toml"),
                format!("embedder = \"none\"\ndatabase_url = {url:?}\n"),
            )?;
            replicas.push(self.start(&own)?);
        }
        for number in 0..PROJECTS {
            replicas[0].post("/projects", &json!({"name": format!("project-{number}")}))?;
        }
        let load = Load { texts: &self.texts.sentences, sent: AtomicUsize::new(0) };
        let (one, many) = (load.rate(&replicas, 1)?, load.rate(&replicas, PROJECTS)?);
        report("Saves a second into one project", format!("{one:.0}"), "");
        report(
            &format!("The same into {PROJECTS}"),
            format!("{many:.0}, {:.1} ×", many / one),
            "8 ×",
        );
        let (usual, frozen) = load.beside_freezes(&replicas)?;
        let result = format!(
            "{:.0} ms; with no freeze, p50 is {:.0} ms",
            frozen.percentile(100),
            usual.median()
        );
        report(
            &format!("The slowest save of another project in {FREEZES} freezes"),
            result,
            "1,000 ms more",
        );
        ensure!(
            replicas[0].get("/audit/verify")?["entries"].as_u64() > Some(0),
            "the audit log is empty"
        );
        Ok(())
    }
}

impl Load<'_> {
    fn save(&self, server: &Server, project: usize) -> Result<()> {
        let text = &self.texts[self.sent.fetch_add(1, Ordering::Relaxed)];
        server
            .post("/memories", &json!({"content": text, "project": format!("project-{project}")}))
            .map(drop)
    }

    fn save_until(&self, server: &Server, project: usize, end: Instant) -> Result<Times> {
        let mut times = Times::default();
        while Instant::now() < end {
            times.time(|| self.save(server, project))?;
        }
        Ok(times)
    }

    /// Each project has clients on every replica.
    fn rate(&self, replicas: &[Server], projects: usize) -> Result<f64> {
        let started = Instant::now();
        let client = |number: usize| {
            self.save_until(&replicas[number % REPLICAS], number % projects, started + LENGTH)
        };
        let saves = thread::scope(|scope| {
            let clients =
                Vec::from_iter((0..CLIENTS).map(|number| scope.spawn(move || client(number))));
            let counts = clients
                .into_iter()
                .map(|own| Ok(own.join().ok().context("a client panicked")??.count()));
            counts.sum::<Result<usize>>()
        })?;
        Ok(saves as f64 / started.elapsed().as_secs_f64())
    }

    /// One replica is stopped again and again while it makes projects, for which it holds the whole store's lock.
    fn beside_freezes(&self, replicas: &[Server]) -> Result<(Times, Times)> {
        let (victim, other) = (&replicas[0], &replicas[1]);
        let signal =
            |name: &str| Command::new("kill").args([name, &victim.pid.to_string()]).status();
        let usual = self.save_until(other, 0, Instant::now() + FROZEN_FOR)?;
        let mut frozen = Times::default();
        for round in 0..FREEZES {
            let start = Instant::now() + Duration::from_millis(500 + 37 * round as u64);
            thread::scope(|scope| -> Result<()> {
                // The write that is frozen fails, as it must.
                let new_project =
                    || _ = self.save(victim, PROJECTS + self.sent.load(Ordering::Relaxed));
                for _ in 0..4 {
                    scope.spawn(move || {
                        std::iter::repeat_with(new_project).find(|()| Instant::now() > start)
                    });
                }
                thread::sleep(start.saturating_duration_since(Instant::now()));
                signal("-STOP")?;
                let times = self.save_until(other, 0, start + FROZEN_FOR);
                signal("-CONT")?;
                frozen.add(Duration::from_secs_f64(times?.percentile(100) / 1e3));
                Ok(())
            })?;
        }
        Ok((usual, frozen))
    }
}
