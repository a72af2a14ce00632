//! The `lorekeep` command: the server, its daemon, the stdio bridge and the CLI.
//!
//! `cli` parses the command line, `config` the settings, and `commands` runs the command. Most commands,
//! the `bridge` and the `hook` are callers of the server through `client`, which has `daemon` start it.
//! They tell it of their `place`, and tie notes to the `code` there and check them. `link` keeps memories
//! in step with the files of a folder, and `offline` keeps what waits for a remote server.

mod bridge;
mod cli;
mod client;
mod code;
mod commands;
mod config;
mod connection;
mod conversation;
mod daemon;
mod findings;
mod folder;
mod hook;
mod link;
mod logging;
mod offline;
mod output;
mod place;
mod setup;
mod storage;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use output::report;

fn main() -> ExitCode {
    lorekeep_platform::limit_heaps();
    if let Err(error) = lorekeep_platform::handle_file_size_signal() {
        report(&anyhow::Error::new(error).context("cannot handle SIGXFSZ"));
    }
    let run = |(command, flags)| commands::run(command, flags);
    cli::parse().and_then(run).unwrap_or_else(|error| {
        // A closed pipe, as after `head -1`, is no failure.
        if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        report(&error);
        if cli::is_a_hook() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    })
}
