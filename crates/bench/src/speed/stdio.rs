//! What is measured as an agent sees it, over MCP on stdio: start-up, hooks, and another server.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::bench::{Bench, PROJECT, report};
use super::times::Times;
use crate::server::Server;

const AGAINST_RIVAL: usize = 10_000;

struct Client {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    /// Returns once `initialize` is answered.
    fn start(mut command: Command) -> Result<Self> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(child.stdout.take().context("it has no stdout")?);
        let mut client = Self { child, replies };
        client.ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}))?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let mut input = self.child.stdin.as_ref().context("it has no stdin")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))?;
        let lines = (&mut self.replies).lines().map_while(Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let mut reply =
            messages.find(|message| message["id"] == 1).context("the server has ended")?;
        let has_failed = !reply["error"].is_null() || reply["result"]["isError"] == true;
        ensure!(!has_failed, "{method} failed: {reply}");
        Ok(reply["result"].take())
    }

    fn tool(&mut self, name: &str, arguments: Value) -> Result<String> {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        Ok(result["content"][0]["text"].as_str().context("the tool gave no text")?.to_owned())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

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
