//! MCP over stdio: each line from the client is posted to the server, and its reply printed.
//!
//! Messages are handled one at a time, so a recall always sees the save that was sent before it.

mod forward;
mod queue;
mod relay;
mod workspace;

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lorekeep_types::limits;

use crate::client::Client;
use crate::config::Config;
use crate::link::watch_in_background;
use queue::Queue;
use relay::Relay;
use workspace::Workspace;

/// Up to this size, a refused message is still read whole to find its id.
const READ_BYTES: u64 = 4 * limits::REQUEST_BYTES as u64;

pub(crate) fn run(mut config: Config) -> Result<()> {
    // One client's choice is not for the daemon that it happens to start, nor the other way round.
    config.overrides.remove("profile");
    let profile =
        config.server.profile.or(config.url.is_none().then_some(lorekeep_server::own_profile()));
    // A local server watches the linked folders itself.
    if config.url.is_some() {
        watch_in_background(Client::for_links(config.clone()));
    }
    let mut client = Client::named(config, "stdio");
    client.labels.session = Some(format!("{:016x}", lorekeep_engine::random_bits()?));
    let (queue, workspace) = (Arc::new(Queue::default()), Arc::new(Workspace::default()));
    let (relay, for_worker) =
        (Relay::new(client, profile, Arc::clone(&workspace)), Arc::clone(&queue));
    std::thread::spawn(move || answer_all(relay, &for_worker));
    let reading = accept_all(&queue, &workspace);
    // Each call has its own time limit, so this wait ends.
    ensure!(queue.wait_until_answered(), "the bridge failed, and some calls were not answered");
    reading.context("cannot read stdin")
}

fn accept_all(queue: &Queue, workspace: &Workspace) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    while let Some(line) = read_line(&mut stdin)? {
        let message = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !message.is_empty() && !workspace.take_answer(message) && !queue.accept(message.to_vec())
        {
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

fn answer_all(mut relay: Relay, queue: &Queue) {
    let worker = queue.worker();
    relay.prepare();
    loop {
        let message = worker.take();
        let Some(reply) = relay.answer(&message).and_then(|reply| worker.uncancelled(reply)) else {
            continue;
        };
        relay.record(&reply);
        if writeln!(io::stdout(), "{reply}").is_err() {
            // The client has gone, though something still holds our stdin open.
            std::process::exit(0);
        }
    }
}
