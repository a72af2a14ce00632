//! What operations return. REST sends these as JSON; MCP and the CLI render them as text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::{Kind, MemoryId, Permission};

choice! {
    SaveStatus { Created = "created", Exists = "exists" }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub id: MemoryId,
    pub status: SaveStatus,
    pub project: Option<String>,
    pub at: Timestamp,
    pub similar: Vec<Similar>,
    /// Things the caller should know, as sentences.
    pub notes: Vec<String>,
}

/// An earlier memory that is close to the one just saved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Similar {
    pub id: MemoryId,
    pub at: Timestamp,
    pub excerpt: String,
    pub similarity: f32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recalled {
    pub hits: Vec<Hit>,
    /// Hits dropped to fit the budget.
    pub omitted: usize,
    /// True when the query was not compared by meaning.
    pub keyword_only: bool,
    /// Things the caller should know, as sentences.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub id: MemoryId,
    pub score: f32,
    pub at: Timestamp,
    /// When the same was last said again, if it was.
    pub repeated_at: Option<Timestamp>,
    /// A verbatim part of the content.
    pub excerpt: String,
    /// True when the content goes on beyond the excerpt.
    pub partial: bool,
    /// The byte of the excerpt around which to cut, should it have to shrink.
    #[serde(skip)]
    pub focus: usize,
    pub weak: bool,
    /// A later memory on the same subject that says something else.
    pub outdated_by: Option<MemoryId>,
    /// With `explain`: what made up the score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<SignalShare>,
    pub kind: Kind,
    pub project: Option<String>,
    pub title: Option<String>,
    pub author: Option<String>,
    pub tags: Vec<String>,
    pub pinned: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SignalShare {
    pub name: String,
    pub value: f32,
    /// What it adds to the score.
    pub points: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    pub id: MemoryId,
    pub at: Timestamp,
    pub deleted_at: Timestamp,
    pub already_deleted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// Live memories.
    pub memories: u64,
    /// Jobs left before every memory is searchable by meaning.
    pub pending: u64,
    /// Those of the pending jobs whose last try failed.
    pub failed: u64,
    pub trashed: u64,
    /// Largest first. Global memories count under `global`.
    pub projects: Vec<ProjectCount>,
    /// The project that this caller's saves go to.
    pub current_project: Option<String>,
    pub embedder: ModelStatus,
    /// `off` until a deep recall first needs it.
    pub reranker: ModelStatus,
    pub version: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectCount {
    pub name: String,
    pub memories: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelStatus {
    pub name: String,
    #[serde(flatten)]
    pub health: Health,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Health {
    Off,
    Downloading {
        done_bytes: u64,
        total_bytes: u64,
    },
    Loading,
    Ready,
    /// It is tried again in the background.
    Failing {
        error: String,
    },
}

impl std::fmt::Display for Health {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::Downloading { done_bytes, total_bytes } => write!(
                f,
                "downloading ({}% of {} MB)",
                done_bytes * 100 / total_bytes.max(&1),
                total_bytes / 1_000_000
            ),
            Self::Loading => f.write_str("loading"),
            Self::Ready => f.write_str("ready"),
            Self::Failing { error } => write!(f, "unavailable ({error})"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TokenInfo {
    pub name: String,
    pub scopes: Vec<Permission>,
    /// `None` means every project.
    pub projects: Option<Vec<String>>,
    pub created_at: Timestamp,
    pub rotated_at: Option<Timestamp>,
}

/// The only time that a token's secret is shown.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct IssuedToken {
    pub token: String,
    #[serde(flatten)]
    pub info: TokenInfo,
}
