//! MCP over stdio: each line from the client is posted to the server, and its reply printed.
//!
//! Messages are handled one at a time, so a recall always sees the save that was sent before it.

mod queue;

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use lorekeep_server::{RpcEnvelope, client_name, mcp_headers, rpc_error};
use lorekeep_types::limits;
use serde_json::Value;

use crate::client::Client;
use crate::config::Config;
use crate::conversation::Conversation;
use queue::Queue;

/// Up to this size, a refused message is still read whole to find its id.
const READ_BYTES: u64 = 4 * limits::REQUEST_BYTES as u64;

pub(crate) fn run(mut config: Config) -> Result<()> {
    // One client's choice is not for the daemon that it happens to start, nor the other way round.
    config.overrides.remove("profile");
    let profile =
        config.server.profile.or(config.url.is_none().then_some(lorekeep_server::own_profile()));
    let route =
        profile.map_or("/mcp".to_owned(), |profile| format!("/compat/{}/mcp", profile.name));
    let mut client = Client::new(config);
    client.labels.client = Some("stdio".to_owned());
    client.labels.session = Some(format!("{:016x}", lorekeep_engine::random_bits()?));
    let queue = Arc::new(Queue::default());
    let for_worker = Arc::clone(&queue);
    std::thread::spawn(move || answer_all(client, &route, &for_worker));
    let reading = accept_all(&queue);
    // Each call has its own time limit, so this wait ends.
    ensure!(queue.wait_until_answered(), "the bridge failed, and some calls were not answered");
    reading.context("cannot read stdin")
}

fn accept_all(queue: &Queue) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    while let Some(line) = read_line(&mut stdin)? {
        let message = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !message.is_empty() && !queue.accept(message.to_vec()) {
            break;
        }
    }
    Ok(())
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let bytes = input.by_ref().take(READ_BYTES).read_until(b'\n', &mut line)?;
    if bytes as u64 == READ_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

fn answer_all(mut client: Client, route: &str, queue: &Queue) {
    let (worker, started_at) = (queue.worker(), Timestamp::now());
    // Connecting now lets the model load while the client is still starting up.
    if let Err(error) = client.connect() {
        tracing::error!(error = format!("{error:#}"), "the server is unavailable");
    }
    loop {
        let message = worker.take();
        let conversation = introduce(&mut client, &message, started_at);
        let reply =
            answer(&mut client, route, &message).and_then(|reply| worker.uncancelled(reply));
        let Some(reply) = reply else { continue };
        if let Some((conversation, text)) =
            conversation.zip(reply["result"]["content"][0]["text"].as_str())
        {
            conversation
                .add_shown(text)
                .unwrap_or_else(|error| tracing::warn!(%error, "cannot record what was shown"));
        }
        if writeln!(io::stdout(), "{reply}").is_err() {
            // The client has gone, though something still holds our stdin open.
            std::process::exit(0);
        }
    }
}

/// Sets the labels that depend on the message, and returns the conversation of a tool's call.
fn introduce(client: &mut Client, message: &[u8], started_at: Timestamp) -> Option<Conversation> {
    client.labels.seen = None;
    let message: Value = serde_json::from_slice(message).ok()?;
    if let Some(name) = client_name(&message) {
        client.labels.client = Some(name);
    }
    let tool = message["params"]["name"].as_str().filter(|_| message["method"] == "tools/call")?;
    let found = Conversation::of_bridge(client.folder(), &client.labels, started_at);
    let conversation = found
        .inspect_err(|error| tracing::warn!(%error, "cannot find the conversation"))
        .ok()??;
    // What any other tool returns was asked for.
    client.labels.seen = (tool == "session_start").then(|| conversation.seen());
    Some(conversation)
}

fn answer(client: &mut Client, route: &str, message: &[u8]) -> Option<Value> {
    let RpcEnvelope { id, method } = RpcEnvelope::of(message).unwrap_or_default();
    let is_notification = id.is_null() && method.is_some();
    tracing::debug!(method, bytes = message.len(), "forwarding");
    let fail = |code, problem: &str| (!is_notification).then(|| rpc_error(&id, code, problem));
    if message.len() > limits::REQUEST_BYTES {
        return fail(RpcEnvelope::INVALID_REQUEST, &limits::request_too_large().message);
    }
    let reply = match client.send("POST", route, mcp_headers(message), message) {
        Ok(reply) if reply.status == 202 => return None,
        Ok(reply) => reply,
        Err(error) => {
            let problem = format!("Lorekeep is unavailable: {error:#}");
            return fail(RpcEnvelope::INTERNAL_ERROR, &problem);
        }
    };
    match serde_json::from_slice::<Value>(&reply.body) {
        Ok(json) if json.is_array() || json["jsonrpc"] == "2.0" => {
            (!is_notification).then_some(json)
        }
        _ => fail(RpcEnvelope::INTERNAL_ERROR, &reply.problem()),
    }
}
