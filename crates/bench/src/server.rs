//! A server with default settings, on a store of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde_json::{Value, json};
use ureq::http::Request;

const TOKEN: &str = "lorekeep-bench";
const CONNECTIONS: usize = 64;
const BATCH: usize = 500;
pub(crate) const ENGLISH: &str = "embedder = \"english\"\n";

pub(crate) struct Server {
    binary: PathBuf,
    data_dir: PathBuf,
    url: String,
    pub(crate) pid: u64,
    agent: ureq::Agent,
}

impl Server {
    pub(crate) fn start(binary: &Path, data_dir: &Path) -> Result<Self> {
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_idle_connections(CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS)
            .build()
            .new_agent();
        let (binary, data_dir) = (binary.to_owned(), data_dir.to_owned());
        let mut server = Self { binary, data_dir, url: String::new(), pid: 0, agent };
        let start =
            ["start", "--json", "--addr", "127.0.0.1:0", "--token", TOKEN, "--rate-limit", "0"];
        let started: Value = serde_json::from_slice(&server.run(&start)?)?;
        server.url = started["url"].as_str().context("`lorekeep start` gave no url")?.to_owned();
        server.pid = started["pid"].as_u64().context("`lorekeep start` gave no pid")?;
        Ok(server)
    }

    /// A few of the sentences that fill a store are in other languages, and would move it to the multilingual
    /// model. A folder that has settings keeps them.
    pub(crate) fn start_in_english(binary: &Path, data_dir: &Path) -> Result<Self> {
        let settings = data_dir.join("config.toml");
        if !settings.exists() {
            std::fs::create_dir_all(data_dir)?;
            std::fs::write(settings, ENGLISH)?;
        }
        Self::start(binary, data_dir)
    }

    pub(crate) fn resident_megabytes(&self) -> Result<f64> {
        resident_megabytes(self.pid)
    }

    /// Sums the time of all the server's threads, which Linux counts in hundredths of a second.
    pub(crate) fn processor_seconds(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.pid))
            .context("the server's processor time can be read only on Linux")?;
        let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
        // The twelfth and thirteenth after the program's name are its user and system time.
        fields.skip(11).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / 100.0)).sum()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).arg("--data-dir").arg(&self.data_dir);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().with_context(|| {
            format!("cannot run {}; build it with `cargo build --release`", self.binary.display())
        })?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }

    pub(crate) fn get(&self, path: &str) -> Result<Value> {
        self.send("GET", path, None)
    }

    pub(crate) fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.send("POST", path, Some(body))
    }

    pub(crate) fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        let request = Request::builder().method(method).uri(format!("{}/api/v1{path}", self.url));
        let request = request.header("authorization", format!("Bearer {TOKEN}"));
        let mut response =
            self.agent.run(request.body(body.map(Value::to_string).unwrap_or_default())?)?;
        let reply: Value = response.body_mut().read_json()?;
        ensure!(response.status().is_success(), "{path}: {}", reply["error"]["message"]);
        Ok(reply)
    }

    pub(crate) fn download(&self, path: &str) -> Result<ureq::Body> {
        let request = self.agent.get(format!("{}{path}", self.url));
        let page = request.header("authorization", format!("Bearer {TOKEN}")).call()?;
        ensure!(page.status().is_success(), "{path}: {}", page.status());
        Ok(page.into_body())
    }

    /// Returns each memory's id. In a filled store all are repeats, which get their old ids back.
    pub(crate) fn save(&self, memories: &[&Value]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for batch in memories.chunks(BATCH) {
            let reply = self.post("/memories/batch", &json!({"memories": batch}))?;
            let results = reply["results"].as_array().into_iter().flatten();
            ids.extend(results.filter_map(|result| result["id"].as_str().map(str::to_owned)));
        }
        let (sent, got) = (memories.len(), ids.len());
        ensure!(got == sent, "saved {sent} memories but got {got} ids");
        Ok(ids)
    }

    /// The first deep recall starts the reranker's download, if it is switched on.
    pub(crate) fn wait_for_reranker(&self) -> Result<()> {
        self.post("/search", &json!({"query": "the first", "depth": "deep"}))?;
        loop {
            let reranker = &self.get("/stats")?["reranker"];
            match reranker["state"].as_str() {
                Some("ready" | "off") => return Ok(()),
                Some("downloading" | "loading") => std::thread::sleep(Duration::from_millis(500)),
                _ => bail!("the reranking model is unavailable: {}", reranker["error"]),
            }
        }
    }

    pub(crate) fn wait_until_compared(&self) -> Result<()> {
        self.wait_until_embedded()?;
        while self.get("/stats")?["uncompared"].as_u64().unwrap_or(0) > 0 {
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    pub(crate) fn wait_until_embedded(&self) -> Result<()> {
        let progress = ProgressBar::no_length();
        loop {
            let stats = self.get("/stats")?;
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
            // Counting a large store takes from the cores that are embedding it.
            std::thread::sleep(Duration::from_millis((200 + pending).min(10_000)));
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

pub(crate) fn resident_megabytes(pid: u64) -> Result<f64> {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output();
    let output = output.context("cannot run ps")?;
    Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * 1024.0 / 1e6)
}
