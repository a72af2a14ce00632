//! The JSON in which a memory is stored. It is declared apart from the API's and the export's, so that a
//! change to either cannot alter what old stores hold. A new field needs `#[serde(default)]`.

use jiff::Timestamp;
use lorekeep_types::{
    Audience, Kind, Memory, MemoryId, Object, Provenance, Scope, Text, Tie, Tier,
};
use serde::{Deserialize, Serialize};

/// The JSON in `memories.fields`, which is all free text except the content.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MemoryFields {
    #[serde(flatten, with = "TextFormat")]
    pub(crate) text: Text,
    #[serde(flatten)]
    pub(crate) created_by: Provenance,
    pub(crate) updated_by: Option<Provenance>,
    pub(crate) supersedes: Vec<MemoryId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tie: Option<Box<Tie>>,
}

impl MemoryFields {
    pub(crate) fn of(memory: &Memory) -> Self {
        Self {
            text: Text { content: String::new(), ..memory.text.clone() },
            created_by: memory.created_by.clone(),
            updated_by: memory.updated_by.clone(),
            supersedes: memory.supersedes.clone(),
            tie: memory.tie.clone(),
        }
    }
}

/// The JSON in `past_versions.memory`.
#[derive(Serialize, Deserialize)]
pub(crate) struct PastVersion(#[serde(with = "MemoryFormat")] pub(crate) Memory);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Memory")]
struct MemoryFormat {
    id: MemoryId,
    kind: Kind,
    scope: Scope,
    project: Option<String>,
    /// The row's project key says whose it is.
    #[serde(skip)]
    audience: Audience,
    #[serde(flatten, with = "TextFormat")]
    text: Text,
    pinned: bool,
    importance: f64,
    tier: Tier,
    version: u32,
    at: Timestamp,
    expires: Option<Timestamp>,
    supersedes: Vec<MemoryId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tie: Option<Box<Tie>>,
    created_at: Timestamp,
    updated_at: Timestamp,
    #[serde(flatten)]
    created_by: Provenance,
    updated_by: Option<Provenance>,
    deleted_at: Option<Timestamp>,
    delete_reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Text", default = "Text::default")]
struct TextFormat {
    content: String,
    title: Option<String>,
    tags: Vec<String>,
    keywords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cues: Vec<String>,
    path: Option<String>,
    about: Vec<String>,
    metadata: Object,
    details: Object,
    author: Option<String>,
    thread: Option<String>,
    source: Option<String>,
}
