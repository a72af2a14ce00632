//! The commands that do more than one call of the API.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use lorekeep_transfer::Encoding;
use lorekeep_types::Object;

use super::calls::Call;
use crate::daemon::Launch;
use crate::hook::{HookCall, HookExtras};
use crate::output::Format;

/// Long-term memory for AI agents.
#[derive(Parser)]
#[command(name = "lorekeep", version, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the server in the foreground
    Serve(Launch),
    /// Start the server in the background; the first time, print a token
    Start(Format),
    /// Stop the server
    Stop,
    /// Show whether the server runs, and what it holds; exits 3 if it does not run
    Status(Format),
    /// Speak MCP on stdin and stdout, starting the server when needed
    Mcp,
    /// Connect the agents on this machine, with hooks where they have them
    Setup(Setup),
    /// Take in what this repository already knows: decisions, rules, docs and past conversations
    Init(Init),
    /// List the notes whose code has changed, moved or gone in this working tree
    Check {
        /// Also list those that are current
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Let this repository join the existing project that its .lorekeep.toml names
    Trust {
        /// Withdraw that consent
        #[arg(long)]
        undo: bool,
    },
    /// Give a teammate a token of their own, and print what they must run
    Invite(Invite),
    /// Use the server at --url from now on, with the token in --token
    Join,
    /// Open the web UI in a browser, already signed in
    Ui {
        /// Only print the one-time link
        #[arg(long)]
        no_open: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Answer one event of an agent; `setup` has agents run this
    Hook(HookCall),
    /// Check the server, the store, the models and the agents' set-up, and say how to fix each fault
    Doctor(Format),
    #[command(skip)]
    Call(Call),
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
    /// Write all memories, or some, with their history and links, to a file that `import` reads
    Export {
        /// The file, or - for stdout; for Markdown, a new or empty folder
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// markdown is for people to read, and has no history
        #[arg(long = "format", default_value = "ndjson")]
        form: ExportForm,
        #[arg(skip)]
        filters: Object,
        #[command(flatten)]
        format: Format,
    },
    /// Add the memories in an export, another server's data, notes, conversations or a table
    Import(Import),
    /// Keep memories in step with a folder of docs, rule files or notes
    Link {
        /// The folder, or a single file
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Put them into this project, or `global` [default: the current one]
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// Also write the project's shared memories to the folder, a file for each
        #[arg(long)]
        mirror: bool,
        /// Mirror your private memories too, for a folder that only you can read
        #[arg(long, requires = "mirror")]
        private: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Stop following a folder; its memories stay
    Unlink {
        /// The folder or file that is linked
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Bring every linked folder up to date now
    Sync {
        /// Go through with deletions, however many they are
        #[arg(long)]
        yes: bool,
        /// Carry on, with this token, the links and the waiting saves that were made with another
        #[arg(long, conflicts_with = "watch")]
        take_over: bool,
        /// Go on, and sync whenever a file changes
        #[arg(long, conflicts_with = "yes")]
        watch: bool,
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
    /// Print a script with which a shell completes commands and flags
    Completions { shell: clap_complete::Shell },
    /// Write the man pages to a folder
    #[command(hide = true)]
    ManPages { folder: PathBuf },
    /// List the settings, which every command takes as flags
    Settings,
}

#[derive(Args)]
pub(crate) struct Setup {
    /// Only these, even if they do not seem installed [default: all that are]
    #[arg(value_name = "CLIENT", value_parser = PossibleValuesParser::new(crate::setup::names()))]
    pub(crate) clients: Vec<String>,
    /// Only show the changes
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Take Lorekeep out of their settings again
    #[arg(long, conflicts_with_all = ["no_hooks", "recall", "capture", "no_reminder"])]
    pub(crate) undo: bool,
    /// Add only the tools
    #[arg(long, conflicts_with_all = ["recall", "capture"])]
    pub(crate) no_hooks: bool,
    #[command(flatten)]
    pub(crate) extras: HookExtras,
    /// Do not ask first
    #[arg(long, short)]
    pub(crate) yes: bool,
}

#[derive(Args)]
pub(crate) struct Invite {
    /// The name under which they will save
    #[arg(value_name = "NAME")]
    pub(crate) teammate: String,
    /// Only these; add `global` for their global memories [default: every project]
    #[arg(long, visible_alias = "project", value_name = "PROJECTS", value_delimiter = ',')]
    pub(crate) projects: Vec<String>,
    /// Their token stops working at this time [default: never]
    #[arg(long, value_name = "TIME")]
    pub(crate) expires: Option<String>,
    #[command(flatten)]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Init {
    /// Only show what it would take in
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Leave these out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) skip: Vec<Source>,
    /// Do not ask first
    #[arg(long, short)]
    pub(crate) yes: bool,
    #[command(flatten)]
    pub(crate) format: Format,
}

/// A sort of file that `init` takes in.
#[derive(ValueEnum, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Source {
    Decisions,
    Rules,
    Docs,
    AgentMemory,
    Conversations,
}

#[derive(ValueEnum, Clone, Copy)]
pub(crate) enum ExportForm {
    Ndjson,
    Markdown,
}

#[derive(Args)]
pub(crate) struct Import {
    /// A file, a folder or a zip archive
    pub(crate) path: PathBuf,
    /// Only say what it holds
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Bring back those of its memories that are in the trash
    #[arg(long)]
    pub(crate) restore: bool,
    /// The project for what names none [default: for notes and tables in the repository that you are in, its project; else global]
    #[arg(long)]
    pub(crate) project: Option<String>,
    /// Braimory's ENCRYPTION_KEY
    #[arg(long)]
    pub(crate) key: Option<String>,
    /// A file that holds that key
    #[arg(long, value_name = "FILE", conflicts_with = "key")]
    pub(crate) key_file: Option<PathBuf>,
    /// Whether a date like 01/02/2026 has the day or the month first
    #[arg(long, value_parser = ["dmy", "mdy"])]
    pub(crate) dates: Option<String>,
    /// The column of a table that holds the text [default: found by its name]
    #[arg(long, value_name = "NAME")]
    pub(crate) text_column: Option<String>,
    /// The encoding of text that has no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    pub(crate) encoding: Option<Encoding>,
    #[command(flatten)]
    pub(crate) format: Format,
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
