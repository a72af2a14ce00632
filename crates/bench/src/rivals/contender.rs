//! How each server is started, and which of its tools save and recall.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressIterator;
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::server::{Server, resident_megabytes};

const LOREKEEP: &str = "Lorekeep";
const FILL_SCRIPT: &str = include_str!("../../fill_rival.py");

pub(super) struct Contender {
    pub(super) name: &'static str,
    program: PathBuf,
    arguments: &'static [&'static str],
    /// This variable names the folder of its store.
    folder_variable: &'static str,
    settings: Vec<(&'static str, String)>,
    /// The tool, and its argument for the text.
    save: (&'static str, &'static str),
    recall: &'static str,
}

impl Contender {
    /// Whatever is not set here is the server's default.
    pub(super) fn all(binary: &Path, rivals: &Path) -> [Self; 3] {
        let within = |path: &str| rivals.join(path).to_string_lossy().into_owned();
        let set = |name, value: &str| (name, value.to_owned());
        [
            Self {
                name: LOREKEEP,
                program: binary.to_owned(),
                arguments: &["mcp"],
                folder_variable: "LOREKEEP_DATA_DIR",
                settings: vec![
                    set("LOREKEEP_ADDR", "127.0.0.1:0"),
                    set("LOREKEEP_RATE_LIMIT", "0"),
                ],
                save: ("remember", "content"),
                recall: "recall",
            },
            Self {
                name: "mcp-memory-service",
                program: rivals.join("mcp-memory-service/bin/memory"),
                arguments: &["server"],
                folder_variable: "MCP_MEMORY_BASE_DIR",
                // It keeps all that it is given, stays off the network, and does no more than search.
                settings: vec![
                    ("HOME", within("")),
                    set("MCP_MEMORY_USE_ONNX", "1"),
                    set("MCP_MEMORY_ONNX_ALLOW_DOWNLOAD", "0"),
                    set("MCP_SEMANTIC_DEDUP_ENABLED", "false"),
                    set("MCP_MDNS_ENABLED", "false"),
                    set("MCP_QUALITY_SYSTEM_ENABLED", "false"),
                ],
                save: ("memory_store", "content"),
                recall: "memory_search",
            },
            Self {
                name: "mcp-server-qdrant",
                program: rivals.join("mcp-server-qdrant/bin/mcp-server-qdrant"),
                arguments: &[],
                folder_variable: "QDRANT_LOCAL_PATH",
                settings: vec![
                    ("FASTEMBED_CACHE_PATH", within("fastembed")),
                    set("HF_HUB_OFFLINE", "1"),
                    set("COLLECTION_NAME", "memories"),
                ],
                save: ("qdrant-store", "information"),
                recall: "qdrant-find",
            },
        ]
    }

    fn command(&self, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = self.command_of(&self.program, folder);
        command.args(arguments);
        command
    }

    /// It runs in the top folder, which is no project.
    fn command_of(&self, program: &Path, folder: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir("/").env(self.folder_variable, folder);
        command.envs(self.settings.iter().cloned());
        command
    }

    pub(super) fn start(&self, folder: &Path) -> Result<Client> {
        let client = Client::start(self.command(folder, self.arguments));
        client
            .with_context(|| format!("cannot start {}; run scripts/rivals", self.program.display()))
    }

    /// Only Lorekeep has a daemon, which outlives its client.
    pub(super) fn stop(&self, folder: &Path) -> Result<()> {
        if self.name == LOREKEEP {
            ensure!(self.command(folder, &["stop"]).output()?.status.success(), "cannot stop it");
        }
        Ok(())
    }

    pub(super) fn fill(&self, folder: &Path, memories: &[&str]) -> Result<()> {
        if self.name == LOREKEEP {
            let daemon = Server::start_in_english(&self.program, folder)?;
            daemon.wait_until_embedded()?;
            let mut client = self.start(folder)?;
            memories.iter().progress().try_for_each(|text| self.save(&mut client, text))?;
            return daemon.wait_until_compared();
        }
        let mut texts = tempfile::tempfile()?;
        texts.write_all(&serde_json::to_vec(memories)?)?;
        texts.rewind()?;
        let mut python = self.command_of(&self.program.with_file_name("python"), folder);
        let status = python.args(["-c", FILL_SCRIPT, self.name]).arg(folder).stdin(texts).status();
        ensure!(
            status.context("cannot start Python; run scripts/rivals")?.success(),
            "its script failed"
        );
        Ok(())
    }

    pub(super) fn save(&self, client: &mut Client, text: &str) -> Result<()> {
        let (tool, argument) = self.save;
        let reply = client.tool(tool, json!({argument: text}))?;
        // mcp-memory-service tells of a failure only in its text.
        ensure!(!reply.starts_with("Error"), "{} did not save: {reply}", self.name);
        Ok(())
    }

    pub(super) fn recall(&self, client: &mut Client, query: &str) -> Result<String> {
        let reply = client.tool(self.recall, json!({"query": query}))?;
        let has_failed = reply.starts_with("Error") || reply.contains("Keyword search only");
        ensure!(!has_failed, "{} did not search by meaning: {reply}", self.name);
        Ok(reply)
    }

    /// Lorekeep's is that of its bridge and its daemon together.
    pub(super) fn resident_megabytes(&self, client: &Client, folder: &Path) -> Result<f64> {
        let mut processes = vec![u64::from(client.pid())];
        if self.name == LOREKEEP {
            let started = self.command(folder, &["start", "--json"]).output()?;
            let pid = serde_json::from_slice::<Value>(&started.stdout)?["pid"].as_u64();
            processes.push(pid.context("`lorekeep start` gave no pid")?);
        }
        processes.into_iter().map(resident_megabytes).sum()
    }
}
