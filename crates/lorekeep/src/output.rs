//! Prints to the terminal. Stored text never reaches it with its control characters.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::Args;
use lorekeep_server::printable;
use serde::Serialize;

#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

pub(crate) fn print<T: Serialize>(
    format: Format,
    data: &T,
    as_text: impl FnOnce(&T) -> String,
) -> Result<()> {
    say(&if format.json { serde_json::to_string_pretty(data)? } else { printable(&as_text(data)) })
}

/// Unlike `println!`, does not panic when the pipe is closed.
pub(crate) fn say(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Unlike `eprintln!`, does not panic when stderr is a file that takes no more.
pub(crate) fn report(error: &anyhow::Error) {
    let cause = format!("{error:#}");
    _ = writeln!(io::stderr(), "lorekeep: {}", printable(&cause));
}

/// A script has nobody to ask.
pub(crate) fn is_confirmed(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("{question} [Y/n] ");
    let mut answer = String::new();
    Ok(io::stdin().read_line(&mut answer)? > 0
        && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}
