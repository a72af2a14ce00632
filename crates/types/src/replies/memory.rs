//! Replies to saving, reading, changing and deleting memories.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;
use crate::{
    Audience, Belief, Code, Lifecycle, Memory, MemoryId, Provenance, Reflection, Similar, Suggested,
};

choice! {
    SaveStatus { Created = "created", Exists = "exists" }
}

replies! {
    pub struct Saved {
        pub id: MemoryId,
        pub status: SaveStatus,
        pub project: Option<String>,
        #[serde(default)]
        pub audience: Audience,
        pub path: Option<String>,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        /// The memories that it replaces.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub supersedes: Vec<MemoryId>,
        /// Up to three memories that it may replace, the likeliest first.
        pub similar: Vec<Similar>,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    pub struct BatchSaved {
        /// In the order of the batch.
        pub results: Vec<Saved>,
    }

    pub struct Revised {
        #[serde(flatten)]
        pub memory: Memory,
        /// The fields that differ from the version before.
        pub changed: Vec<String>,
        /// True if it was brought back from the trash.
        pub undeleted: bool,
        pub similar: Vec<Similar>,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    pub struct Forgotten {
        pub id: MemoryId,
        pub version: u32,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        #[schemars(with = "Time")]
        pub deleted_at: Timestamp,
        pub already_deleted: bool,
        pub notes: Vec<String>,
    }

    pub struct Versions {
        /// Oldest first; the last of the last page is the current one.
        pub versions: Vec<Memory>,
        /// Present only if there are more versions.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub next_cursor: Option<String>,
    }

    pub struct Inspected {
        pub memory: Memory,
        pub current_version: u32,
        /// The latest versions, newest first.
        pub history: Vec<Version>,
        pub links: Links,
        pub standing: Lifecycle,
        /// The suggestions for the current version.
        pub suggested: Suggested,
        /// Present only for a caller in a git working tree.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub code: Option<Code>,
    }

    /// What one version changed.
    pub struct Version {
        pub version: u32,
        #[schemars(with = "Time")]
        pub recorded_at: Timestamp,
        pub by: Provenance,
        /// The fields that differ from the version before.
        pub changed: Vec<String>,
        /// The start of its content, if the next version has another.
        pub excerpt: Option<String>,
    }

    #[derive(Default)]
    pub struct Links {
        pub superseded_by: Vec<MemoryId>,
        /// The entities that it is about, or mentions.
        pub entities: Vec<String>,
        /// Paths and identifiers in its text, which can be explored like entities.
        pub identifiers: Vec<String>,
        /// The other side of each of its open conflicts.
        pub conflicts: Vec<Similar>,
        /// The facts and traits that it is evidence of.
        pub beliefs: Vec<Belief>,
        /// The reflections that cite it.
        pub reflections: Vec<Reflection>,
    }

    pub struct Memories {
        /// Latest first, by `order`.
        pub memories: Vec<Memory>,
        pub next_cursor: Option<String>,
    }

    pub struct Bulk {
        /// How many memories were selected.
        pub matched: u64,
        /// How many of them were changed, or in a dry run would be.
        pub changed: u64,
        pub dry_run: bool,
    }
}
