//! How long another project's saves wait while each large change is made to one store in turn.

use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::bench::{Bench, PROJECT, report};
use super::plan::Plan;
use super::saver::Saver;
use super::texts::FILLED;
use crate::server::Server;

/// One memory in this many is embedded. The vectors of the others are derived from theirs.
const EMBEDDED: usize = 100;
const IDLE: Duration = Duration::from_secs(20);
const MERGED: &str = "merged";
/// The slow client reads a kilobyte after each pause.
const DOWNLOAD_PAUSE: Duration = Duration::from_millis(100);
const DOWNLOAD_PAUSES: usize = 100;
/// A run at the full size saves this many large notes.
const LARGE_NOTES: usize = 60;
const NOTE_BYTES: usize = 256 << 10;

struct Run<'a> {
    server: &'a Server,
    saver: Saver<'a>,
    database: &'a str,
    size: usize,
}

impl Bench {
    pub(super) fn stalls(&self, plan: &Plan) -> Result<()> {
        let (source, sentences) = (tempfile::tempdir_in(&self.folder)?, &self.texts.sentences);
        let server = self.start(source.path())?;
        self.import(&server, &sentences[..plan.size / EMBEDDED])?;
        server.wait_until_embedded()?;
        drop(server);
        self.add_derived(source.path(), plan.size)?;
        for (database, url) in plan.databases() {
            let copy = self.copy_of(source.path())?;
            url.map_or(Ok(()), |url| self.move_to_postgres(copy.path(), url))?;
            let server = &self.start(copy.path())?;
            let saver = Saver::new(server, self.texts.spare());
            let run = Run { server, saver, database, size: plan.size };
            run.idle()?;
            run.maintenance()?;
            run.changes_that_keep_all()?;
            run.purge_beside_a_download()?;
            run.deletes()?;
            // The first name now leads to the merged project, which is purged before all is embedded.
            run.measure("importing all again", || self.import(server, &sentences[..plan.size]))?;
            let project = format!("/projects/{MERGED}");
            run.change("purging that project", "DELETE", &project, json!({"purge": true}))?;
            run.large_notes()?;
        }
        Ok(())
    }
}

impl Run<'_> {
    fn measure<T>(&self, what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let ((outcome, took), saves) = self.saver.during(|| {
            let started = Instant::now();
            Ok((work().with_context(|| format!("{what} failed"))?, started.elapsed()))
        })?;
        self.report(what, format!("{saves}; it took {took:.2?}"));
        Ok(outcome)
    }

    fn report(&self, what: &str, result: String) {
        report(&format!("{} at {}: {what}", self.database, self.size), result, "p99 250 ms");
    }

    /// The reply must say that the call reached all the memories, so that doing less cannot look
    /// fast.
    fn change(&self, what: &str, method: &str, path: &str, body: Value) -> Result<()> {
        let reply = self.measure(what, || self.server.send(method, path, Some(&body)))?;
        let count = reply["changed"].as_u64().or(reply["affected"].as_u64()).unwrap_or(0);
        // One is purged on the way, and an import may find a few repeats.
        ensure!(count as usize >= self.size * 99 / 100, "{what} reached too few memories: {reply}");
        Ok(())
    }

    fn idle(&self) -> Result<()> {
        let wait = |time| {
            self.saver.during(|| {
                thread::sleep(time);
                Ok(())
            })
        };
        // The first saves fill the caches.
        wait(IDLE / 10)?;
        self.report("idle", wait(IDLE)?.1.to_string());
        Ok(())
    }

    fn maintenance(&self) -> Result<()> {
        let in_a_year = json!({"now": Timestamp::now() + SignedDuration::from_hours(365 * 24)});
        let run = |what| self.measure(what, || self.server.post("/maintenance", &in_a_year));
        let demoted = run("maintenance that demotes all")?["demoted"].take();
        ensure!(demoted == self.size, "maintenance demoted {demoted} memories");
        let demoted = run("maintenance again")?["demoted"].take();
        ensure!(demoted == 0, "the second run demoted {demoted} memories");
        Ok(())
    }

    fn changes_that_keep_all(&self) -> Result<()> {
        let tagging = |dry_run| json!({"project": PROJECT, "add": ["seen"], "dry_run": dry_run});
        self.change("a dry run of tagging all", "POST", "/memories/bulk-tag", tagging(true))?;
        self.change("tagging all", "POST", "/memories/bulk-tag", tagging(false))?;
        let (project, none) = (format!("/projects/{PROJECT}"), json!({}));
        self.change("deleting the project", "DELETE", &project, none.clone())?;
        self.change("restoring it", "POST", &format!("{project}/restore"), none)?;
        self.server.post("/projects", &json!({"name": MERGED}))?;
        self.change("merging it", "POST", &format!("{project}/merge"), json!({"into": MERGED}))
    }

    fn purge_beside_a_download(&self) -> Result<()> {
        let listed = self.server.get(&format!("/memories?project={MERGED}&limit=1"))?;
        let id = listed["memories"][0]["id"].as_str().context("the project is empty")?;
        let mut export = self.server.download("/api/v1/export")?.into_reader();
        let purge = || {
            let started = Instant::now();
            self.server.send("POST", &format!("/memories/{id}/purge"), None)?;
            anyhow::Ok(started.elapsed())
        };
        // The download outlasts the purge, since what a purge puts off may stall writes later.
        let (took, saves) = self.saver.during(|| {
            thread::scope(|scope| {
                let (purging, mut pauses) = (scope.spawn(purge), 0);
                while pauses < DOWNLOAD_PAUSES || !purging.is_finished() {
                    export.read_exact(&mut [0; 1024]).context("the export ended early")?;
                    thread::sleep(DOWNLOAD_PAUSE);
                    pauses += 1;
                }
                purging.join().ok().context("the purge panicked")?
            })
        })?;
        self.report("a purge beside a slow export", format!("{saves}; it took {took:.2?}"));
        Ok(())
    }

    fn deletes(&self) -> Result<()> {
        let path = "/memories/bulk-delete";
        self.change("deleting all", "POST", path, json!({"project": MERGED}))?;
        let purging = json!({"project": MERGED, "state": "trash", "purge": true});
        self.change("purging all", "POST", path, purging)
    }

    fn large_notes(&self) -> Result<()> {
        let count = (LARGE_NOTES * self.size / FILLED).max(2);
        let note = |number| json!({"content": large_note(number), "project": "large"});
        let batch = json!({"memories": Vec::from_iter((0..count).map(note))});
        let what = format!("a batch of {count} notes of 256 KiB");
        let saved = self.measure(&what, || self.server.post("/memories/batch", &batch))?;
        let resident = format!("{:.0} MB", self.server.resident_megabytes()?);
        report(&format!("{}: resident memory after that", self.database), resident, "");
        let id = saved["results"][0]["id"].as_str().context("the batch gave no id")?;
        let (path, tags) = (format!("/memories/{id}"), json!({"tags": ["seen"]}));
        self.measure("tagging one of them", || self.server.send("PATCH", &path, Some(&tags)))?;
        self.measure("forgetting it", || self.server.send("DELETE", &path, None)).map(drop)
    }
}

/// An even number gives random Chinese characters, and an odd one base64. Hardly a term repeats.
fn large_note(number: usize) -> String {
    const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut bytes = (0..).flat_map(|block: u64| Sha256::digest(format!("{number} {block}")));
    let mut random = || u32::from(bytes.next().unwrap_or(0));
    if number.is_multiple_of(2) {
        let character = |_| char::from_u32(0x4E00 + random() * 16 + random() % 16);
        (0..NOTE_BYTES / 3).filter_map(character).collect()
    } else {
        (0..NOTE_BYTES).map(|_| char::from(BASE64[random() as usize % BASE64.len()])).collect()
    }
}
