//! A memory as the API shows it. The store and the export each declare their own form of it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::Time;
use crate::texts::texts;
use crate::{
    Audience, Error, Kind, MemoryId, Object, Provenance, Result, Scope, Tie, Tier, details, limits,
};

/// All the free text of a memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Text {
    pub content: String,
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub keywords: Vec<String>,
    /// The questions or situations in which it will be needed.
    pub cues: Vec<String>,
    /// The file or folder that it applies to: from the project's top, or else absolute.
    pub path: Option<String>,
    /// The names of entities.
    pub about: Vec<String>,
    pub metadata: Object,
    pub details: Object,
    pub author: Option<String>,
    pub thread: Option<String>,
    pub source: Option<String>,
}

texts! {
    Text => content, title, tags, keywords, cues, path, about, metadata, details, author, thread, source;
    Memory => text, delete_reason;
}

impl Text {
    /// The metadata of a memory that follows a file has that file's path under this key.
    pub const LINKED_FILE: &str = "linked_file";
    /// The metadata of a memory that an import has updated has the id of that wording under this key.
    pub const IMPORTED_AS: &str = "imported_as";

    /// What is indexed with every chunk, besides its part of the content.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        let details = ["language", "system_prompt"].map(|name| self.details.get(name));
        self.author
            .iter()
            .chain(&self.title)
            .chain(&self.tags)
            .chain(&self.keywords)
            .chain(&self.path)
            .chain(&self.about)
            .map(String::as_str)
            .chain(details.into_iter().filter_map(|value| value?.as_str()))
    }

    pub fn searched_fields(&self) -> impl Iterator<Item = &str> {
        self.headings().chain(self.cues.iter().chain([&self.content]).map(String::as_str))
    }

    /// The words in which files and symbols are looked for: the title and the start of the content.
    pub fn naming_code(&self) -> String {
        const MAX_BYTES: usize = 16 * 1024;
        let start = &self.content[..self.content.floor_char_boundary(MAX_BYTES)];
        self.title.as_ref().map(|title| format!("{title}\n")).unwrap_or_default() + start
    }

    /// Whether an embedder would be given the same for both.
    pub fn embeds_like(&self, other: &Self) -> bool {
        (&self.content, &self.title, &self.author, &self.keywords, &self.cues)
            == (&other.content, &other.title, &other.author, &other.keywords, &other.cues)
    }

    /// Whether `repeat` gives some field or metadata another value than this has.
    fn disagrees_with(&self, repeat: &Self) -> bool {
        let differs =
            |own: &Option<String>, given: &Option<String>| given.is_some() && own != given;
        differs(&self.author, &repeat.author)
            || differs(&self.thread, &repeat.thread)
            || differs(&self.source, &repeat.source)
            || (repeat.metadata.iter())
                .any(|(name, given)| self.metadata.get(name).is_some_and(|own| own != given))
    }

    /// Adds the tags, keywords, entities and metadata of `repeat`, unless that would overwrite
    /// anything or pass a limit. Its cues are added as far as there is room.
    pub fn merged_with(&self, repeat: &Self) -> Option<Self> {
        let mut merged = (!self.disagrees_with(repeat)).then(|| self.clone())?;
        add_new("tags", &mut merged.tags, &repeat.tags).ok()?;
        add_new("keywords", &mut merged.keywords, &repeat.keywords).ok()?;
        add_new("entities", &mut merged.about, &repeat.about).ok()?;
        add_new("cues", &mut merged.cues, &repeat.cues).ok()?;
        merged.cues.truncate(limits::CUES);
        merged.metadata.extend(repeat.metadata.clone());
        limits::check_metadata("metadata", &merged.metadata).ok().map(|()| merged)
    }
}

/// Adds the names that are new, ignoring case. `what` names the list in a refusal.
pub fn add_new(what: &str, names: &mut Vec<String>, more: &[String]) -> Result<()> {
    for name in more {
        if !names.iter().any(|known| known.to_lowercase() == name.to_lowercase()) {
            names.push(name.clone());
        }
    }
    if names.len() > limits::TAGS {
        return Err(Error::invalid(format!(
            "With these, a memory would have {} {what}; the limit is {}. Send fewer.",
            names.len(),
            limits::TAGS
        )));
    }
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    pub id: MemoryId,
    pub kind: Kind,
    pub scope: Scope,
    pub project: Option<String>,
    #[serde(default)]
    pub audience: Audience,
    #[serde(flatten)]
    pub text: Text,
    pub pinned: bool,
    pub importance: f64,
    pub tier: Tier,
    pub version: u32,
    /// When it happened.
    #[schemars(with = "Time")]
    pub at: Timestamp,
    /// It is hidden from then on.
    #[schemars(with = "Option<Time>")]
    pub expires: Option<Timestamp>,
    /// The memories that it replaces.
    pub supersedes: Vec<MemoryId>,
    /// Present if it was saved or confirmed in its project's git working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tie: Option<Box<Tie>>,
    #[schemars(with = "Time")]
    pub created_at: Timestamp,
    /// When this version was recorded.
    #[schemars(with = "Time")]
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub created_by: Provenance,
    /// Who wrote this version, unless it is the first.
    pub updated_by: Option<Provenance>,
    /// Set while it is in the trash.
    #[schemars(with = "Option<Time>")]
    pub deleted_at: Option<Timestamp>,
    pub delete_reason: Option<String>,
}

impl Memory {
    pub const DEFAULT_IMPORTANCE: f64 = 0.5;

    /// A first version with nothing said of it but its text.
    pub fn new(id: MemoryId, text: Text, now: Timestamp) -> Self {
        Self {
            id,
            kind: Kind::default(),
            scope: Scope::Global,
            project: None,
            audience: Audience::Shared,
            text,
            pinned: false,
            importance: Self::DEFAULT_IMPORTANCE,
            tier: Tier::Working,
            version: 1,
            at: now,
            expires: None,
            supersedes: Vec::new(),
            tie: None,
            created_at: now,
            updated_at: now,
            created_by: Provenance::default(),
            updated_by: None,
            deleted_at: None,
            delete_reason: None,
        }
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }

    /// Whether all that was derived from one holds for the other.
    pub fn reads_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.text, &other.text);
        (&a.content, &a.author, details::stated(&a.details), &a.path, self.kind, self.at)
            == (&b.content, &b.author, details::stated(&b.details), &b.path, other.kind, other.at)
    }

    /// The names of the fields that a person could have changed, and in which the two differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let (ours, theirs) = (&self.text, &other.text);
        let are_equal = [
            ("content", ours.content == theirs.content),
            ("title", ours.title == theirs.title),
            ("kind", self.kind == other.kind),
            ("tags", ours.tags == theirs.tags),
            ("keywords", ours.keywords == theirs.keywords),
            ("cues", ours.cues == theirs.cues),
            ("project", self.project == other.project),
            ("audience", self.audience == other.audience),
            ("scope", self.scope == other.scope),
            ("path", ours.path == theirs.path),
            ("at", self.at == other.at),
            ("expires", self.expires == other.expires),
            ("pinned", self.pinned == other.pinned),
            ("importance", self.importance == other.importance),
            ("supersedes", self.supersedes == other.supersedes),
            ("about", ours.about == theirs.about),
            ("metadata", ours.metadata == theirs.metadata),
            ("details", ours.details == theirs.details),
            ("author", ours.author == theirs.author),
            ("thread", ours.thread == theirs.thread),
            ("source", ours.source == theirs.source),
        ];
        are_equal.into_iter().filter(|(_, same)| !same).map(|(name, _)| name.to_owned()).collect()
    }
}
