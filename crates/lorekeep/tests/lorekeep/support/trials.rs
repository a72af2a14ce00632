//! For tests that something loses nothing.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Home;

impl Home {
    /// Saves "Parcel0 left the depot" and so on.
    pub(crate) fn load(&self, count: usize) {
        let notes: Vec<_> = (0..count)
            .map(|n| json!({"content": format!("Parcel{n} left the depot"), "kind": "message"}))
            .collect();
        let http = self.start();
        notes.chunks(1000).for_each(|batch| {
            drop(http.api("POST", "/memories/batch", json!({"memories": batch})))
        });
    }

    /// What the memories say, in alphabetical order.
    pub(crate) fn texts(&self) -> Vec<String> {
        let file = self.run(&["export", "--out", "-"]);
        let records =
            file.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let memories = records.filter(|record| record["type"] == "memory");
        let mut texts = Vec::from_iter(
            memories.map(|own| own["memory"]["content"].as_str().unwrap().to_owned()),
        );
        texts.sort();
        texts
    }

    /// The records of an export, but for what a recall changes.
    pub(crate) fn contents(&self) -> Vec<String> {
        let file = self.run(&["export", "--out", "-"]);
        let lines: Vec<_> = file.lines().collect();
        let record = |line: &&str| {
            line.split_once(",\"used_at\"").or(line.rsplit_once(",\"sum\"")).unwrap().0.to_owned()
        };
        lines[1..lines.len() - 1].iter().map(record).collect()
    }

    /// Runs a command again and again, and kills it later each time, until it succeeds or `is_done`.
    /// Returns the number of kills, after each of which `check` ran.
    pub(crate) fn kill_ever_later(
        &self,
        arguments: &[&str],
        is_done: impl Fn() -> bool,
        check: impl Fn(),
    ) -> u32 {
        for kills in 0.. {
            let deadline = Instant::now() + Duration::from_millis(20).mul_f64(1.7_f64.powi(kills));
            let mut child = self
                .command(arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            while Instant::now() < deadline && !is_done() && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(2));
            }
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            assert!(output.status.code() < Some(1), "{}", String::from_utf8_lossy(&output.stderr));
            if output.status.success() || is_done() {
                return kills as u32;
            }
            check();
        }
        unreachable!()
    }
}
