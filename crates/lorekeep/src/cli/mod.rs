//! The command line. Values stay strings here: the server checks them, as it does for any client.

mod calls;

use anyhow::Result;
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::{Overrides, SETTINGS};
pub(crate) use calls::Call;

/// Long-term memory for AI agents.
///
/// To give Claude Code a memory: claude mcp add lorekeep -- lorekeep mcp
#[derive(Parser)]
#[command(name = "lorekeep", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the server in the foreground
    Serve {
        /// Run as the daemon that `start` and the clients manage
        #[arg(long, hide = true)]
        daemon: bool,
        /// Take any free port if the address is in use
        #[arg(long, hide = true)]
        or_any_port: bool,
    },
    /// Start the server in the background; the first time, print a token
    Start(Format),
    /// Stop the server
    Stop,
    /// Show whether the server runs, and what it holds; exits 3 if it does not run
    Status(Format),
    /// Speak MCP on stdin and stdout, starting the server when needed
    Mcp,
    #[command(skip)]
    Call(Call),
    /// Manage the tokens of HTTP clients
    #[command(subcommand)]
    Token(TokenCommand),
    /// Move the whole store to another database, and verify it; stops the server
    Migrate {
        /// postgres://USER:PASSWORD@HOST/DATABASE; sqlite for the data folder; or sqlite:PATH
        #[arg(long, value_name = "URL", required_unless_present = "bare")]
        to: Option<String>,
        /// The same without `--to`, since a usage error would print the password
        #[arg(hide = true, conflicts_with = "to")]
        bare: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Manage the vectors by which memories are found by meaning
    #[command(subcommand)]
    Embeddings(EmbeddingsCommand),
}

#[derive(Subcommand)]
pub(crate) enum EmbeddingsCommand {
    /// Embed every memory that lacks vectors now, and wait for that
    Backfill(Format),
}

#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum TokenCommand {
    /// Create a token and print it, once
    Create {
        /// Who or what will use it
        name: String,
        /// Any of memory:read, memory:write, memory:delete, stats:read, admin [default: all but admin]
        #[arg(long, visible_alias = "scope", value_delimiter = ',')]
        scopes: Option<Vec<String>>,
        /// Limit it to these projects; `global` stands for global memories
        #[arg(long, visible_alias = "project", value_delimiter = ',')]
        projects: Option<Vec<String>>,
        #[command(flatten)]
        format: Format,
    },
    /// List the tokens, without their secrets
    List(Format),
    /// Replace a token's secret; the old one stops working at once
    Rotate {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Delete a token
    Revoke {
        name: String,
        #[command(flatten)]
        format: Format,
    },
}

/// The command, and the settings that were given as flags.
pub(crate) fn parse() -> Result<(Command, Overrides)> {
    let flags = SETTINGS.iter().map(|setting| {
        Arg::new(setting.name)
            .long(setting.flag())
            .value_name(setting.value_name)
            .help(setting.help)
            .help_heading("Settings (also LOREKEEP_<NAME>, or config.toml in the data folder)")
            .hide_short_help(true)
            .global(true)
    });
    let matches = calls::add_to(Cli::command()).args(flags).get_matches();
    let given = SETTINGS.iter().filter_map(|setting| {
        Some((setting.name.to_owned(), matches.get_one::<String>(setting.name)?.clone()))
    });
    let command = match calls::read(&matches) {
        Some(call) => Command::Call(call?),
        None => Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command,
    };
    Ok((command, given.collect()))
}
