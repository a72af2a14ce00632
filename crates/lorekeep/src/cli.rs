//! The command line. Values stay strings here: the server checks them, as it does for any client.

use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use lorekeep_types::quoted;
use serde::Serialize;

use crate::config::{Overrides, SETTINGS};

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
    /// Save a memory; with no text, or -, it is read from stdin
    Remember(RememberArgs),
    /// Search by words, "phrases" and -words to leave out; with no text, list the latest
    Recall(RecallArgs),
    /// Manage the tokens of HTTP clients
    #[command(subcommand)]
    Token(TokenCommand),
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

#[derive(Args)]
pub(crate) struct Words {
    /// The text, as one argument or several
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    first: Option<String>,
    #[arg(hide = true)]
    rest: Vec<String>,
}

impl Words {
    /// One argument is text whatever it starts with. With more, `--tgs a` is a mistyped option.
    pub(crate) fn joined(&self) -> anyhow::Result<String> {
        let first = self.first.as_deref().unwrap_or_default();
        if first.starts_with("--") && !first.contains(' ') && !self.rest.is_empty() {
            anyhow::bail!(
                "{} is not an option; --help lists them. If it is text, put all the text in quotes",
                quoted(first)
            );
        }
        Ok(self.first.iter().chain(&self.rest).map(String::as_str).collect::<Vec<_>>().join(" "))
    }
}

#[derive(Args, Serialize)]
pub(crate) struct RememberArgs {
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) content: Words,
    /// A short heading
    #[arg(long)]
    title: Option<String>,
    /// fact, decision, procedure, pattern, preference, observation, issue, task, event, …
    #[arg(long)]
    kind: Option<String>,
    /// Labels to filter by, with commas between
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// Other words to find it by, with commas between
    #[arg(long, value_delimiter = ',')]
    keywords: Vec<String>,
    /// Default: the project of the current folder
    #[arg(long)]
    project: Option<String>,
    /// global or project
    #[arg(long)]
    scope: Option<String>,
    /// When it happened: 2026-03-14, or an RFC 3339 time
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Mark it as always worth keeping at hand
    #[arg(long, visible_alias = "pin")]
    pinned: bool,
    /// From 0 to 1
    #[arg(long)]
    importance: Option<String>,
    /// A JSON object to keep with it
    #[arg(long, value_name = "JSON")]
    metadata: Option<String>,
    /// Who said it
    #[arg(long)]
    author: Option<String>,
    /// The conversation that it is part of
    #[arg(long)]
    thread: Option<String>,
    /// Where it came from
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) format: Format,
}

#[derive(Args, Serialize)]
pub(crate) struct RecallArgs {
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) query: Words,
    /// Default: the project of the current folder
    #[arg(long)]
    project: Option<String>,
    /// Only these kinds, with commas between
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only memories with all these tags
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only memories whose metadata has these values
    #[arg(long, value_name = "JSON")]
    metadata: Option<String>,
    /// From this date or time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to and including this date or time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// The most hits to show, up to 200 [default: 10]
    #[arg(long, short = 'n')]
    limit: Option<String>,
    /// quick (by keyword only), standard, or deep (with a cross-encoder)
    #[arg(long)]
    depth: Option<String>,
    /// Show why each hit ranks where it does
    #[arg(long)]
    explain: bool,
    /// The most tokens to print
    #[arg(long)]
    budget: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) format: Format,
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
pub(crate) fn parse() -> (Command, Overrides) {
    let flags = SETTINGS.iter().map(|setting| {
        Arg::new(setting.name)
            .long(setting.flag())
            .value_name(setting.value_name)
            .help(setting.help)
            .help_heading("Settings (also LOREKEEP_<NAME>, or config.toml in the data folder)")
            .hide_short_help(true)
            .global(true)
    });
    let matches = Cli::command().args(flags).get_matches();
    let given = SETTINGS.iter().filter_map(|setting| {
        Some((setting.name.to_owned(), matches.get_one::<String>(setting.name)?.clone()))
    });
    (Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command, given.collect())
}
