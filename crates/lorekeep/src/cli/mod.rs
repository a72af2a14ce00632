//! The command line. Values stay strings here: the server checks them, as it does for any client.

mod calls;

use std::path::PathBuf;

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
    /// Make a backup, while the server runs
    #[command(args_conflicts_with_subcommands = true)]
    Backup {
        /// Write it to this file instead of the server's backup folder
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Replace the store with a backup, after backing it up in turn; stops the server
    Restore(Restore),
    /// Write all memories, with their history and links, to a file that `import` reads
    Export {
        /// The file, or - for stdout
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Add the memories of an export; what the store has already is left as it is
    Import {
        path: PathBuf,
        /// Only check the file
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Build the indexes anew from the text; stops the server
    Reindex {
        /// Also drop the vectors, so that every memory is embedded again
        #[arg(long)]
        vectors: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Manage the key with which the store is encrypted
    #[command(subcommand)]
    Key(KeyCommand),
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

#[derive(Args)]
pub(crate) struct Restore {
    /// A file, or the name of one in the backup folder
    pub(crate) backup: PathBuf,
    /// Only check the backup
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// The backup's key, if it is not the store's
    #[arg(long, value_name = "FILE")]
    pub(crate) key_file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(Subcommand)]
pub(crate) enum KeyCommand {
    /// Print a new key
    Generate {
        /// Write it to this new file instead
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Put the store and its backups under another key; stops the server
    Rotate {
        /// The file with that key; one is generated if it does not exist
        #[arg(long, value_name = "FILE")]
        new_key_file: PathBuf,
    },
    /// Decrypt the store and its backups; stops the server
    Remove,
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
        /// The date or time at which it stops working [default: never]
        #[arg(long, value_name = "TIME")]
        expires: Option<String>,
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
