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
    Command, EmbeddingsCommand, ExportForm, Import, Init, Invite, KeyCommand, Restore, Setup,
    Source,
};
pub(crate) use help::settings_page;

/// Returns every command, with the settings as flags. Completions and man pages are made from this.
pub(crate) fn grammar() -> clap::Command {
    with_settings(calls::add_to(Cli::command()))
}

fn with_settings(root: clap::Command) -> clap::Command {
    root.args(help::setting_flags().map(|flag| flag.global(true)))
}

/// Giving every command the settings takes milliseconds, which a hook would spend on each tool's call.
fn grammar_for_arguments() -> clap::Command {
    let root = Cli::command();
    match root
        .find_subcommand("hook")
        .filter(|_| std::env::args_os().nth(1).is_some_and(|word| word == "hook"))
    {
        Some(hook) => with_settings(
            clap::Command::new("lorekeep").max_term_width(100).subcommand(hook.clone()),
        ),
        None => grammar(),
    }
}

/// Returns the command, and the settings that were given as flags.
pub(crate) fn parse() -> Result<(Command, Overrides)> {
    let matches = match help::shortened(grammar_for_arguments()).try_get_matches() {
        Err(error) if error.use_stderr() && is_a_hook() => return Err(error.into()),
        matches => matches.unwrap_or_else(|error| error.exit()),
    };
    let given = SETTINGS.iter().filter_map(|setting| {
        Some((setting.name.to_owned(), matches.get_one::<String>(setting.name)?.clone()))
    });
    let mut command = match calls::read(&matches) {
        Some(call) => Command::Call(call?),
        None => Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command,
    };
    if let (Command::Export { filters, .. }, Some((_, own))) = (&mut command, matches.subcommand())
    {
        *filters = calls::filters(own);
    }
    Ok((command, given.collect()))
}

/// Agents take a hook's failure, and above all clap's exit code 2, as a reason to drop the prompt.
pub(crate) fn is_a_hook() -> bool {
    let lenient = grammar().ignore_errors(true).try_get_matches();
    lenient.is_ok_and(|matches| matches.subcommand_name() == Some("hook"))
}
