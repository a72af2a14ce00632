//! What is measured as an agent sees it, over MCP on stdio: start-up and hooks.

use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::bench::{Bench, PROJECT, report};
use crate::mcp::Client;
use crate::server::Server;
use crate::times::Times;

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
}
