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

use std::io::ErrorKind;
use std::process::ExitCode;

fn main() -> ExitCode {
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
            eprintln!("lorekeep: {}", lorekeep_server::printable(&format!("{error:#}")));
            if cli::is_a_hook() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    }
}
