//! Whether cost follows the work: with many projects, and with many notes that are much alike.

use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::bench::{Bench, report};
use super::plan::Plan;
use crate::server::Server;
use crate::times::Times;

/// The server is taken to rest once it uses under a twentieth of a core for this long.
const QUIET: Duration = Duration::from_secs(2);

impl Bench {
    pub(super) fn growth(&self, plan: &Plan) -> Result<()> {
        let count = plan.size / 20;
        for (database, url) in plan.databases() {
            let folder = tempfile::tempdir_in(&self.folder)?;
            url.map_or(Ok(()), |url| self.move_to_postgres(folder.path(), url))?;
            let server = self.start(folder.path())?;
            for numbers in [0..count / 10, count / 10..count] {
                self.add_projects(&server, database, numbers)?;
            }
            let unrelated = self.texts.spare()[..count].to_vec();
            load(&server, database, "unrelated", unrelated)?;
            load(&server, database, "templated", (0..count).map(templated).collect())?;
        }
        Ok(())
    }

    /// Each project is made by saving one memory into it.
    fn add_projects(&self, server: &Server, database: &str, numbers: Range<usize>) -> Result<()> {
        let (total, added, started) = (numbers.end, numbers.len() as u32, Instant::now());
        for number in numbers {
            let (content, project) = (&self.texts.sentences[number], format!("project-{number}"));
            server.post("/memories", &json!({"content": content, "project": project}))?;
        }
        let each = started.elapsed() / added;
        let measure = format!("{database}: a save into a new project, up to {total} projects");
        report(&measure, format!("{each:.1?}"), "level");
        server.wait_until_embedded()?;
        let maintain = || Times::of(1, || server.post("/maintenance", &json!({})));
        let (first, second) = (maintain()?.median(), maintain()?.median());
        let measure = format!("{database}: maintenance of {total} projects, and again");
        report(&measure, format!("{first:.0} ms, {second:.0} ms"), "the second is quick");
        Ok(())
    }
}

fn templated(number: usize) -> String {
    let (worker, seconds) = (number % 7, 20 + number % 41);
    format!("Build {number} of the billing service passed on worker {worker} in {seconds} seconds")
}

/// No route counts the comparisons that are left, so their end is read from the server's processor time.
fn load(server: &Server, database: &str, project: &str, notes: Vec<String>) -> Result<()> {
    let note = |content| json!({"content": content, "project": project});
    let notes: Vec<Value> = notes.into_iter().map(note).collect();
    let started = Instant::now();
    server.save(&Vec::from_iter(&notes))?;
    let (saving, saved, before) = (started.elapsed(), Instant::now(), server.processor_seconds()?);
    let (mut busy, mut used) = (Duration::ZERO, before);
    loop {
        thread::sleep(QUIET);
        let earlier = std::mem::replace(&mut used, server.processor_seconds()?);
        if used - earlier < QUIET.as_secs_f64() / 20.0 {
            break;
        }
        busy = saved.elapsed();
    }
    ensure!(server.get("/stats")?["pending"] == 0, "it rested with work left");
    let used = used - before;
    let result = format!("{saving:.1?}; then {busy:.0?} of background work, {used:.1} s of a core");
    let measure = format!("{database}: loading {} {project} notes", notes.len());
    report(&measure, result, "alike for both");
    Ok(())
}
