//! A memory and its parts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::choice::choice;
use crate::{Error, MemoryId, Object, Result, limits};

choice! {
    #[derive(Default)]
    Kind {
        #[default]
        Fact = "fact",
        Decision = "decision",
        Procedure = "procedure",
        Pattern = "pattern",
        Preference = "preference",
        Observation = "observation",
        Issue = "issue",
        Task = "task",
        Event = "event",
        Snippet = "snippet",
        Agent = "agent",
        Checkpoint = "checkpoint",
        Reflection = "reflection",
        Message = "message",
    }
}

choice! {
    /// Where a memory applies.
    Scope { Global = "global", Project = "project" }
}

choice! {
    /// How recently a memory was of use.
    Tier { Working = "working", Hot = "hot", Warm = "warm", Cold = "cold", Archive = "archive" }
}

/// All the free text of a memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Text {
    pub content: String,
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub keywords: Vec<String>,
    pub metadata: Object,
    pub author: Option<String>,
    pub thread: Option<String>,
    pub source: Option<String>,
}

impl Text {
    /// What is indexed with every chunk, besides its part of the content.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.author
            .iter()
            .chain(&self.title)
            .chain(&self.tags)
            .chain(&self.keywords)
            .map(String::as_str)
    }

    pub fn searched_fields(&self) -> impl Iterator<Item = &str> {
        self.headings().chain([self.content.as_str()])
    }

    /// Takes in the tags, keywords and metadata of a repeat of this memory.
    pub fn absorb(&mut self, repeat: &Self) -> Result<()> {
        add_new("tags", &mut self.tags, &repeat.tags)?;
        add_new("keywords", &mut self.keywords, &repeat.keywords)?;
        self.metadata.extend(repeat.metadata.clone());
        check_metadata(&self.metadata)
    }
}

fn add_new(what: &str, names: &mut Vec<String>, more: &[String]) -> Result<()> {
    for name in more {
        if !names.iter().any(|known| known.to_lowercase() == name.to_lowercase()) {
            names.push(name.clone());
        }
    }
    if names.len() > limits::TAGS {
        return Err(Error::invalid(format!(
            "This memory is already saved, and these {what} would give it {}; the limit is {}. \
             Send fewer.",
            names.len(),
            limits::TAGS
        )));
    }
    Ok(())
}

pub(crate) fn check_metadata(metadata: &Object) -> Result<()> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(object) => 1 + object.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    let depth = 1 + metadata.values().map(depth).max().unwrap_or(0);
    if depth > limits::METADATA_DEPTH {
        return Err(Error::invalid(format!(
            "metadata is nested {depth} deep; the limit is {}. Flatten it.",
            limits::METADATA_DEPTH
        )));
    }
    let bytes = serde_json::to_vec(metadata).map_or(0, |json| json.len());
    limits::check_size("metadata", bytes, limits::METADATA_BYTES, "Move long text to content.")
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub id: MemoryId,
    pub kind: Kind,
    pub scope: Scope,
    pub project: Option<String>,
    #[serde(flatten)]
    pub text: Text,
    pub pinned: bool,
    pub importance: f64,
    pub tier: Tier,
    pub version: u32,
    /// When it happened.
    pub at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Set while it is in the trash.
    pub deleted_at: Option<Timestamp>,
    pub delete_reason: Option<String>,
}
