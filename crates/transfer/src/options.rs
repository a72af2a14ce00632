//! What the user has chosen for an import, and what it needs to know of the store.

use std::path::PathBuf;

use jiff::Timestamp;
use lorekeep_types::ProjectInfo;

use crate::input::decode::Encoding;
use crate::input::times::DateOrder;

/// A git worktree on this machine.
pub struct Repository {
    pub root: String,
    /// The repository's project is recognised by this.
    pub identity: String,
}

/// The git worktree that the import is run in.
pub struct Here {
    pub root: PathBuf,
    /// The name of its project, which may not exist yet.
    pub project: String,
}

/// What a file is to its repository. That decides what sort of memories it gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Decision,
    Rule,
    Doc,
    /// An agent keeps its own notes in it.
    AgentMemory,
}

pub struct Options {
    /// A record with no time of its own gets this one.
    pub now: Timestamp,
    /// A record that names no project goes into this one.
    pub project: Option<String>,
    /// Without `project`, notes and tables that lie in this worktree go into its project.
    pub here: Option<Here>,
    /// The projects that the store already has.
    pub projects: Vec<ProjectInfo>,
    pub repository_of: fn(&str) -> Option<Repository>,
    /// Braimory's encryption key, as 64 hex digits.
    pub key: Option<String>,
    pub dates: Option<DateOrder>,
    /// Without this or a byte-order mark, text is UTF-8.
    pub encoding: Option<Encoding>,
    /// This column of a table holds the text, whatever the others are called.
    pub text_column: Option<String>,
    /// Another store's policy could delete what this one has, so only an empty one takes them.
    pub skips_policies: bool,
}

impl Options {
    /// Chooses nothing, and assumes an empty store.
    pub fn new(now: Timestamp) -> Self {
        Self {
            // The store keeps microseconds.
            now: Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now),
            project: None,
            here: None,
            projects: Vec::new(),
            repository_of: |_| None,
            key: None,
            dates: None,
            encoding: None,
            text_column: None,
            skips_policies: false,
        }
    }
}
