//! Starts Ollama for a user who asked for that. It then runs on, as if they had started it.

use std::io::{self, ErrorKind};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ureq::Agent;

const START_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn is_refused(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused)
        || matches!(error, ureq::Error::ConnectionFailed)
}

/// Returns once something answers at `base`.
pub(super) fn ollama(base: &str, agent: &Agent, timeout: Duration) -> io::Result<()> {
    static STARTING: Mutex<()> = Mutex::new(());
    let deadline = Instant::now() + timeout.min(START_TIMEOUT);
    let _only_starter = STARTING
        .try_lock_until(deadline)
        .ok_or_else(|| io::Error::other("Ollama is still starting"))?;
    let answers = || {
        agent.get(base).config().timeout_global(Some(Duration::from_secs(1))).build().call().is_ok()
    };
    if answers() {
        return Ok(());
    }
    tracing::info!("starting Ollama");
    let mut command = Command::new("ollama");
    command.arg("serve").env("OLLAMA_HOST", base);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Our settings can hold secrets.
    let names = std::env::vars_os().map(|(name, _)| name);
    for name in names.filter(|name| name.to_string_lossy().starts_with("LOREKEEP_")) {
        command.env_remove(name);
    }
    let mut child = command
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot run `ollama serve`: {error}")))?;
    let waiter = std::thread::spawn(move || child.wait());
    while !answers() {
        if waiter.is_finished() || Instant::now() > deadline {
            return Err(io::Error::other("`ollama serve` was run, but does not answer"));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
