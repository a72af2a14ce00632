//! The command line. Values stay strings here: the server checks them, as it does for any client.

mod calls;
mod commands;
mod help;
#[cfg(test)]
mod reference;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use crate::config::{Overrides, SETTINGS};
pub(crate) use calls::Call;
use commands::Cli;
pub(crate) use commands::{
    Command, EmbeddingsCommand, ExportForm, Import, KeyCommand, Restore, Setup,
};
pub(crate) use help::settings_page;

/// Returns every command, with the settings as flags. Completions and man pages are made from this.
pub(crate) fn grammar() -> clap::Command {
    calls::add_to(Cli::command()).args(help::setting_flags().map(|flag| flag.global(true)))
}

/// Returns the command, and the settings that were given as flags.
pub(crate) fn parse() -> Result<(Command, Overrides)> {
    let matches = match help::shortened(grammar()).try_get_matches() {
        Err(error) if error.use_stderr() && is_a_hook() => return Err(error.into()),
        matches => matches.unwrap_or_else(|error| error.exit()),
    };
    let given = SETTINGS.iter().filter_map(|setting| {
        Some((setting.name.to_owned(), matches.get_one::<String>(setting.name)?.clone()))
    });
    let command = match calls::read(&matches) {
        Some(call) => Command::Call(call?),
        None => Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command,
    };
    Ok((command, given.collect()))
}

/// Agents take a hook's failure, and above all clap's exit code 2, as a reason to drop the prompt.
pub(crate) fn is_a_hook() -> bool {
    let lenient = grammar().ignore_errors(true).try_get_matches();
    lenient.is_ok_and(|matches| matches.subcommand_name() == Some("hook"))
}
