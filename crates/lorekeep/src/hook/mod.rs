//! `hook`: answers one event of an agent. Whatever goes wrong, the agent carries on without it.

mod answer;
mod capture;
mod context;
mod event;
mod options;
mod state;
mod tool_use;

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lorekeep_types::limits;
use serde_json::Value;

use crate::config::Config;
use answer::answer;
use event::{Event, Moment};
pub(crate) use options::{HookCall, HookClient, HookExtras};

/// A hook waits this long for the agent's input, and again for the server. A session's start may
/// have to start the server too.
const TIMEOUT: Duration = Duration::from_secs(1);
const START_TIMEOUT: Duration = Duration::from_secs(4);

/// `is_set_up` says whether `setup` has given an agent hooks.
pub(crate) fn run(config: Config, call: HookCall, is_set_up: fn(HookClient) -> bool) -> Result<()> {
    let HookCall { client, extras, plugin } = call;
    let input = within(TIMEOUT, || {
        let mut input = io::stdin().lock().take(limits::REQUEST_BYTES as u64);
        io::BufRead::skip_until(&mut input, b'{')?;
        // One value, so that it does not wait for stdin to close.
        let values = serde_json::Deserializer::from_reader(b"{".chain(input));
        let first = values.into_iter::<Value>().next().and_then(Result::ok);
        first.context("stdin must be the event, as a JSON object")
    })?;
    let event = Arc::new(Event { client, input });
    // Otherwise the agent would be briefed twice.
    let has_another_hook = plugin && is_set_up(client)
        || event
            .other_sender()
            .is_some_and(|sender| sender == HookClient::Cursor || is_set_up(sender));
    let reply = event.moment().filter(|_| !has_another_hook).map(|moment| {
        let is_a_start = matches!(moment, Moment::Start(_) | Moment::Compacted(_));
        let timeout = if is_a_start { START_TIMEOUT } else { TIMEOUT };
        let event = Arc::clone(&event);
        let deadline = Instant::now() + timeout * 7 / 8;
        within(timeout, move || answer(config, deadline, &event, extras, moment))
    });
    let reply = reply.unwrap_or(Ok(None));
    writeln!(io::stdout(), "{}", event.output(reply.as_ref().ok().cloned().flatten()))?;
    reply.map(drop)
}

/// Work that is late or has panicked ends with the process.
fn within<T: Send + 'static>(
    timeout: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, outcome) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    outcome
        .recv_timeout(timeout)
        .with_context(|| format!("gave up after {timeout:?}; `lorekeep doctor` may say why"))?
}
