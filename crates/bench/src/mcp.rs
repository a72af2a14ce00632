//! An MCP client over stdio, as an agent is one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

pub(crate) struct Client {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// The server's reply to `initialize`.
    pub(crate) greeting: Value,
}

impl Client {
    /// Returns once `initialize` is answered.
    pub(crate) fn start(mut command: Command) -> Result<Self> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(child.stdout.take().context("it has no stdout")?);
        let mut client = Self { child, replies, greeting: Value::Null };
        client.greeting = client.ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}))?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let mut input = self.child.stdin.as_ref().context("it has no stdin")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))?;
        let lines = (&mut self.replies).lines().map_while(Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let mut reply =
            messages.find(|message| message["id"] == 1).context("the server has ended")?;
        let has_failed = !reply["error"].is_null() || reply["result"]["isError"] == true;
        ensure!(!has_failed, "{method} failed: {reply}");
        Ok(reply["result"].take())
    }

    pub(crate) fn tool(&mut self, name: &str, arguments: Value) -> Result<String> {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        let parts = result["content"].as_array().context("the tool gave no content")?;
        Ok(parts.iter().filter_map(|part| part["text"].as_str()).join("\n"))
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
