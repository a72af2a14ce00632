//! Requests by which a client keeps a folder of files and a project's memories the same.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::memory::Remember;
use crate::arguments::rules::{if_missing, memory_id};
use crate::arguments::{Request, each_item, normalized};
use crate::texts::texts;
use crate::{Audience, Kind, MemoryId, Result};

texts! {
    MirroredNote => memory;
}

/// Which memories a mirror holds.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct MirrorScope {
    /// The project, or `global`.
    #[schemars(transform = if_missing("Name the project."))]
    pub project: String,
    /// It also has the caller's private memories, and summaries and handoffs.
    #[serde(default)]
    pub private: bool,
}

impl MirrorScope {
    /// Messages come by the thousand, and a team has no use for a file from each of its sessions.
    pub fn holds(&self, kind: Kind, audience: Audience) -> bool {
        kind != Kind::Message && (self.private || kind != Kind::Checkpoint && audience.is_shared())
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListMirrored {
    #[serde(flatten)]
    pub scope: MirrorScope,
    /// Give only the revision, and list nothing.
    #[serde(default)]
    pub revision_only: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct MirrorNotes {
    #[serde(flatten)]
    pub scope: MirrorScope,
    /// Up to 1,000 files. Each comes after those that it supersedes.
    #[schemars(transform = if_missing("List what the files say."))]
    pub notes: Vec<MirroredNote>,
}

/// All that one file says. A field that it leaves out is empty.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct MirroredNote {
    /// A memory that is new to the store gets this id.
    #[schemars(transform = memory_id)]
    pub id: MemoryId,
    /// The version that the file had before it was edited.
    #[schemars(range(min = 1, max = i32::MAX))]
    pub base: Option<u32>,
    /// Who first saved it.
    pub user: Option<String>,
    #[serde(flatten)]
    pub memory: Remember,
}

impl Request for ListMirrored {}

impl Request for MirrorNotes {
    fn parse(arguments: Value) -> Result<Self> {
        let mut arguments = normalized(arguments, Self::params())?;
        let notes = each_item("notes", arguments.remove("notes"), MirroredNote::parse)?;
        Ok(Self { scope: ListMirrored::parse(arguments.into())?.scope, notes })
    }
}

impl Request for MirroredNote {
    fn validate(&mut self) -> Result<()> {
        self.memory.validate()
    }
}
