//! What a memory records of the code that it was saved beside. It holds names and hashes, and no source.
//!
//! The API, the store and the export share these forms, so they may only gain optional fields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The state of a git working tree when a memory was saved or last confirmed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tie {
    /// Null before the repository's first commit.
    pub commit: Option<String>,
    /// Null with a detached HEAD.
    pub branch: Option<String>,
    /// A hash that tells this working tree from every other.
    pub worktree: String,
    /// Present if the branch is not the main one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<BranchWork>,
    /// The memory was first saved elsewhere, so it does not belong to this branch.
    #[serde(skip_serializing_if = "is_false")]
    pub holds_elsewhere: bool,
    /// What the memory names. If absent, that is looked up in the commit when it is checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<TiedFile>>,
}

/// What a branch had done. By this it is recognised after a squash or a rebase.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BranchWork {
    /// The last commit that it shares with the main branch.
    pub fork: String,
    pub samples: Vec<LineSample>,
}

/// A few of the lines that a branch added to a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LineSample {
    pub path: String,
    pub hashes: Vec<u32>,
    /// The branch added none, and removed these.
    #[serde(skip_serializing_if = "is_false")]
    pub is_removal: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TiedFile {
    /// From the repository's top.
    pub path: String,
    /// It is the memory's `path`, and is not only named in its text.
    #[serde(skip_serializing_if = "is_false")]
    pub is_subject: bool,
    /// The commit has it otherwise, or not at all.
    #[serde(skip_serializing_if = "is_false")]
    pub is_uncommitted: bool,
    /// Absent for a folder or a very large file, of which only the place is checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Fingerprint>,
    /// The id under which git has the content, if it is ever committed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
    /// If there are any, the rest of the file is not checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<TiedSymbol>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TiedSymbol {
    /// A name like `parse`, or `Order::parse` for one within another.
    pub name: String,
    pub version: Fingerprint,
}

/// Stands for a text, whatever its line endings, trailing spaces and blank lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fingerprint {
    pub hash: String,
    pub lines: usize,
}

/// What a client that runs in a folder tells the server about it, with one call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckoutState {
    /// It is present in a git working tree. Such a client checks the ties in a reply itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tie: Option<Tie>,
    /// The call's `path` had these names before it was moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_paths: Vec<String>,
    /// These folders held it under those names, and are no longer there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_folders: Vec<String>,
    /// It is present if nothing is at the path of the memory that is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<MissingPath>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissingPath {
    MovedTo(String),
    /// It has the file with the most similar path, if any is similar.
    Nearest(Option<String>),
}

impl CheckoutState {
    /// This header carries it, as percent-encoded JSON.
    pub const HEADER: &str = "lorekeep-checkout";
}

impl Tie {
    pub fn files(&self) -> &[TiedFile] {
        self.files.as_deref().unwrap_or_default()
    }

    /// Words the place like `commit 1a2b3c4 on main`.
    pub fn place(&self) -> String {
        let commit = match &self.commit {
            Some(id) => format!("commit {}", &id[..id.floor_char_boundary(7)]),
            None => "the start".to_owned(),
        };
        commit + &self.branch.as_ref().map(|name| format!(" on {name}")).unwrap_or_default()
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
