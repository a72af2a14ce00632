//! What is measured as an agent sees it, over MCP on stdio: start-up, hooks, and another server.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::bench::{Bench, PROJECT, report};
use crate::mcp::Client;
use crate::server::Server;
use crate::times::Times;

const AGAINST_RIVAL: usize = 10_000;

impl Bench {
    pub(super) fn starts(&self, server: &Server) -> Result<()> {
        let bridge = || Client::start(server.command(&["mcp", "--addr", "127.0.0.1:0"]));
        let result = format!("{:.1} ms", Times::of(21, bridge)?.median());
        report("`initialize` with the daemon up", result, "20 ms");
        // A hook takes its project from its folder.
        let folder = tempfile::tempdir()?;
        let mut save = server.command(&["remember", "Hooks run here", "--json"]);
        let saved: Value = serde_json::from_slice(&save.current_dir(&folder).output()?.stdout)?;
        let own = saved["project"].as_str().context("the folder has no project")?;
        server.run(&["project", "merge", own, PROJECT])?;
        let [start, prompt] = [("SessionStart", None), ("UserPromptSubmit", Some("--recall"))].map(|(event, flag)| {
            let mut questions = self.texts.questions.iter();
            Times::of(21, || {
                let mut hook = server.command(&["hook", "claude-code"]).args(flag).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
                let input = json!({"hook_event_name": event, "source": "startup", "session_id": "bench", "cwd": folder.path(), "prompt": questions.next()});
                hook.stdin.take().context("it has no stdin")?.write_all(input.to_string().as_bytes())?;
                Ok(hook.wait()?)
            })
        });
        let result = format!("{:.0}, {:.0} ms", start?.median(), prompt?.median());
        report("Hooks at 100k: a briefing, a prompt's matches", result, "50 ms");
        let mut cold = Times::default();
        for _ in 0..7 {
            server.run(&["stop"])?;
            cold.time(bridge)?;
        }
        report("`initialize` from cold at 100k", format!("{:.0} ms", cold.median()), "300 ms");
        Ok(())
    }

    pub(super) fn against_rival(&self, program: &Path) -> Result<()> {
        let texts = &self.texts.sentences[..AGAINST_RIVAL];
        let folders = [tempfile::tempdir_in(&self.folder)?, tempfile::tempdir_in(&self.folder)?];
        let mut command = Command::new(program);
        command.arg("server").env("MCP_MEMORY_BASE_DIR", folders[0].path());
        command.env("MCP_MEMORY_USE_ONNX", "1");
        // These make it keep all that it is given, stay off the network, and do no more than search.
        let off = ["MCP_SEMANTIC_DEDUP_ENABLED", "MCP_MDNS_ENABLED", "MCP_QUALITY_SYSTEM_ENABLED"];
        command.envs(off.map(|name| (name, "false")));
        let mut rival = Client::start(command)?;
        for text in texts {
            let reply = rival.tool("memory_store", json!({"content": text}))?;
            ensure!(reply.contains("success"), "it did not store a memory: {reply}");
        }
        let server = self.start(folders[1].path())?;
        self.import(&server, texts)?;
        server.wait_until_embedded()?;
        let mut own = Client::start(server.command(&["mcp"]))?;
        let [ours, theirs] = self.in_turn(
            |query| own.tool("recall", json!({"query": query, "project": PROJECT})),
            |query| rival.tool("memory_search", json!({"query": query})),
        )?;
        let result =
            format!("{:.1} ms; mcp-memory-service {:.1} ms", ours.median(), theirs.median());
        report("Recall p50 over stdio at 10k", result, "");
        Ok(())
    }
}
