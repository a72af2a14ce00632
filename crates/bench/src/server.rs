//! A server with default settings, on a store of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde_json::{Value, json};

const TOKEN: &str = "lorekeep-bench";
const BATCH: usize = 500;

pub(crate) struct Server {
    binary: PathBuf,
    data_dir: PathBuf,
    url: String,
    agent: ureq::Agent,
}

impl Server {
    pub(crate) fn start(binary: &Path, data_dir: &Path) -> Result<Self> {
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .new_agent();
        let mut server = Self {
            binary: binary.to_owned(),
            data_dir: data_dir.to_owned(),
            url: String::new(),
            agent,
        };
        let started: Value = serde_json::from_slice(&server.run(&[
            "start",
            "--json",
            "--addr",
            "127.0.0.1:0",
            "--token",
            TOKEN,
            "--rate-limit",
            "0",
        ])?)?;
        server.url = started["url"].as_str().context("`lorekeep start` gave no url")?.to_owned();
        Ok(server)
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = (Command::new(&self.binary)
            .args(arguments)
            .arg("--data-dir")
            .arg(&self.data_dir)
            .output())
        .with_context(|| {
            format!("cannot run {}; build it with `cargo build --release`", self.binary.display())
        })?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }

    pub(crate) fn call(&self, path: &str, body: Option<&Value>) -> Result<Value> {
        let (url, bearer) = (format!("{}/api/v1{path}", self.url), format!("Bearer {TOKEN}"));
        let mut response = match body {
            Some(body) => self.agent.post(url).header("authorization", bearer).send_json(body)?,
            None => self.agent.get(url).header("authorization", bearer).call()?,
        };
        let reply: Value = response.body_mut().read_json()?;
        ensure!(response.status().is_success(), "{path}: {}", reply["error"]["message"]);
        Ok(reply)
    }

    /// Returns each memory's id. In a filled store all are repeats, which get their old ids back.
    pub(crate) fn save(&self, memories: &[&Value]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for batch in memories.chunks(BATCH) {
            let reply = self.call("/memories/batch", Some(&json!({"memories": batch})))?;
            let results = reply["results"].as_array().into_iter().flatten();
            ids.extend(results.filter_map(|result| result["id"].as_str().map(str::to_owned)));
        }
        ensure!(
            ids.len() == memories.len(),
            "saved {} memories but got {} ids",
            memories.len(),
            ids.len()
        );
        Ok(ids)
    }

    /// The first deep recall starts its download.
    pub(crate) fn wait_for_reranker(&self) -> Result<()> {
        self.call("/search", Some(&json!({"query": "the first", "depth": "deep"})))?;
        loop {
            let reranker = &self.call("/stats", None)?["reranker"];
            match reranker["state"].as_str() {
                Some("ready") => return Ok(()),
                Some("downloading" | "loading") => std::thread::sleep(Duration::from_millis(500)),
                _ => bail!("the reranking model is unavailable: {}", reranker["error"]),
            }
        }
    }

    pub(crate) fn wait_until_embedded(&self) -> Result<()> {
        let progress = ProgressBar::no_length();
        loop {
            let stats = self.call("/stats", None)?;
            let (memories, pending) =
                (stats["memories"].as_u64().unwrap_or(0), stats["pending"].as_u64().unwrap_or(0));
            match stats["embedder"]["state"].as_str() {
                Some("failing") => {
                    bail!("the embedding model is unavailable: {}", stats["embedder"]["error"])
                }
                Some("ready" | "off") if pending == 0 => return Ok(()),
                _ => progress.update(|state| {
                    state.set_len(memories);
                    state.set_pos(memories.saturating_sub(pending));
                }),
            }
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["stop"]) {
            eprintln!("could not stop the server: {error:#}");
        }
    }
}
