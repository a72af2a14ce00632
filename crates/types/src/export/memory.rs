//! How an export spells a memory. It is declared apart from the API's form, so that a change to one
//! does not change the other. A new field needs `#[serde(default)]`, or older exports will not open.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Audience, Kind, Memory, MemoryId, Object, Provenance, Scope, Text, Tie, Tier};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Memory")]
pub(super) struct MemoryFormat {
    id: MemoryId,
    kind: Kind,
    scope: Scope,
    project: Option<String>,
    /// The record's `home` says whose it is.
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

pub(super) fn boxed<'de, D: Deserializer<'de>>(memory: D) -> Result<Box<Memory>, D::Error> {
    MemoryFormat::deserialize(memory).map(Box::new)
}
