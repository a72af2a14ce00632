//! The `lorekeep` command: the server, its daemon, the stdio bridge and the CLI.

mod bridge;
mod cli;
mod client;
mod commands;
mod config;
mod daemon;
mod folder;
mod hook;
mod logging;
mod project;
mod setup;
mod storage;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    outlive_the_file_size_limit();
    match cli::parse()
        .and_then(|(command, flags)| commands::run(command, config::Config::load(flags)?))
    {
        Ok(code) => code,
        // As in `lorekeep recall | head -1`.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            report(&error);
            if cli::is_a_hook() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    }
}

/// Unlike `eprintln!`, does not panic when stderr is a file that takes no more.
fn report(error: &anyhow::Error) {
    let cause = format!("{error:#}");
    _ = writeln!(std::io::stderr(), "lorekeep: {}", lorekeep_server::printable(&cause));
}

/// A write past `ulimit -f` raises a signal that ends the process. With a handler for it, the
/// write fails instead, as on a full disk.
fn outlive_the_file_size_limit() {
    #[cfg(unix)]
    {
        let unread = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        if let Err(error) = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, unread) {
            report(&anyhow::Error::new(error).context("cannot handle SIGXFSZ"));
        }
    }
}
