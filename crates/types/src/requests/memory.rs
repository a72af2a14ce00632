//! Requests that save, read, change or delete single memories.

use std::cell::LazyCell;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

use super::fields::{Clearable, Fields};
use super::paging::{Cursor, Paging};
use crate::arguments::rules::{
    bare, brief, fields_of, if_missing, memory_id, memory_ids, shown_as_one, verbatim,
};
use crate::arguments::{Request, each_item, normalized, number, require};
use crate::texts::texts;
use crate::{Choice, Error, Memory, MemoryId, Object, Result, Scope, Text, details, limits};

const SPLIT_IT: &str = "Split it into several memories.";
const MAX_VERSIONS: usize = 1000;

texts! {
    Remember => content, fields;
    Revise => content, changes;
    Forget => reason;
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Remember {
    /// What to keep, worded to make sense on its own later.
    #[schemars(transform = verbatim(limits::CONTENT_BYTES, SPLIT_IT))]
    #[schemars(transform = if_missing("Pass the text to remember."))]
    #[schemars(transform = brief("Worded to make sense on its own."))]
    pub content: String,
    #[serde(flatten)]
    pub fields: Fields,
}

impl Request for Remember {
    fn validate(&mut self) -> Result<()> {
        let Fields { kind, scope, path, details, .. } = &self.fields;
        self.fields.validate()?;
        if *scope == Some(Scope::File) && path.is_none() {
            return Err(Fields::no_path_for_file_scope());
        }
        let check = |given| details::merged(kind.unwrap_or_default(), &Object::new(), given);
        details.as_ref().map(check).transpose().map(drop)
    }
}

impl Remember {
    /// Makes a first version of it, which is in no project yet.
    pub fn to_memory(&self, id: MemoryId, now: Timestamp) -> Memory {
        let fields = &self.fields;
        Memory {
            kind: fields.kind.unwrap_or_default(),
            pinned: fields.pinned.unwrap_or_default(),
            importance: fields.importance.unwrap_or(Memory::DEFAULT_IMPORTANCE),
            at: fields.at.unwrap_or(now),
            expires: fields.expires,
            supersedes: fields.supersedes.clone().unwrap_or_default(),
            ..Memory::new(id, self.text(), now)
        }
    }

    /// The path and the details in it are as they were given.
    pub fn text(&self) -> Text {
        let fields = self.fields.clone();
        Text {
            content: self.content.clone(),
            title: fields.title,
            tags: fields.tags.unwrap_or_default(),
            keywords: fields.keywords.unwrap_or_default(),
            cues: fields.cues.unwrap_or_default(),
            path: fields.path,
            about: fields.about.unwrap_or_default(),
            metadata: fields.metadata.unwrap_or_default(),
            details: fields.details.unwrap_or_default(),
            author: fields.author,
            thread: fields.thread,
            source: fields.source,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Batch {
    /// Up to 1,000 memories, in order.
    #[schemars(transform = if_missing(r#"Send {"memories": [{"content": "…"}]}."#))]
    pub memories: Vec<Remember>,
}

impl Request for Batch {
    fn parse(arguments: Value) -> Result<Self> {
        let list = normalized(arguments, Self::params())?.remove("memories");
        Ok(Self { memories: each_item("memories", list, Remember::parse)? })
    }
}

/// `restore` is applied first, then `clear`, then the new values.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Revise {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    #[schemars(transform = bare)]
    pub id: MemoryId,
    /// What to keep, worded to make sense on its own later.
    #[schemars(transform = verbatim(limits::CONTENT_BYTES, SPLIT_IT), transform = bare)]
    pub content: Option<String>,
    #[serde(flatten)]
    #[schemars(schema_with = "changed_fields")]
    pub changes: Fields,
    /// Id of a memory that holds together with this one.
    #[serde(default)]
    #[schemars(transform = memory_ids(limits::TAGS), transform = shown_as_one)]
    #[schemars(transform = brief("Id of one that it does not replace."))]
    pub both_hold: Vec<MemoryId>,
    /// It is still true, as the code is now.
    #[serde(default)]
    pub still_holds: bool,
    /// Names of fields to empty.
    #[serde(default)]
    #[schemars(transform = brief("Fields to empty."))]
    pub clear: Vec<Clearable>,
    /// Refuse unless this is the current version.
    #[schemars(range(min = 1, max = i32::MAX))]
    #[schemars(transform = brief("The expected one."))]
    pub version: Option<u32>,
    /// Go back to this version, also out of the trash.
    #[schemars(range(min = 1, max = i32::MAX))]
    #[schemars(transform = brief("A version to go back to, also from the trash."))]
    pub restore: Option<u32>,
}

/// A field that a revision leaves out stays as it is, so its help must name no default.
fn changed_fields(generator: &mut SchemaGenerator) -> Schema {
    fields_of::<Fields>(generator, |field| {
        let help = field.get("description").and_then(Value::as_str).unwrap_or_default();
        let help = help.split("Default:").next().unwrap_or_default().trim_end();
        let help = if help.is_empty() { "A new one." } else { help }.into();
        field.insert("description".to_owned(), help);
        bare(field);
    })
}

impl Revise {
    /// Makes a revision that changes nothing, for its other fields to be filled in.
    pub fn of(id: MemoryId) -> Self {
        let (changes, both_hold, still_holds, clear) = Default::default();
        Self {
            id,
            content: None,
            changes,
            both_hold,
            still_holds,
            clear,
            version: None,
            restore: None,
        }
    }

    /// Whether the caller vouches for what the memory says of the code, so that it is tied afresh.
    pub fn confirms(&self) -> bool {
        self.still_holds || self.content.is_some() || self.changes.path.is_some()
    }
}

impl Request for Revise {
    fn validate(&mut self) -> Result<()> {
        self.changes.validate()?;
        let given = LazyCell::new(|| json!(self.changes));
        let is_given = |field: &Clearable| ![Value::Null, json!([])].contains(&given[field.name()]);
        // Details are merged, so clearing them first is the way to replace them.
        let mut cleared = self.clear.iter().filter(|field| **field != Clearable::Details);
        if let Some(field) = cleared.find(|field| is_given(field)) {
            return Err(Error::invalid(format!("{field} is both given and in clear. Drop one.")));
        }
        let mut replaced = self.changes.supersedes.iter().flatten().chain([&self.id]);
        if let Some(id) = replaced.find(|id| self.both_hold.contains(id)) {
            let problem =
                format!("both_hold names {id}, which is also in id or supersedes. Drop one.");
            return Err(Error::invalid(problem));
        }
        let unchanged = Self { version: self.version, ..Self::of(self.id.clone()) };
        require(
            *self != unchanged,
            "Nothing to change. Pass a field, clear, restore or still_holds.",
        )
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ById {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    pub id: MemoryId,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Inspect {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    #[schemars(transform = bare)]
    pub id: MemoryId,
    /// For a long memory.
    #[serde(default = "number::<1>")]
    #[schemars(range(min = 1, max = 10_000))]
    #[schemars(transform = bare)]
    pub page: usize,
    /// Default: the current.
    #[schemars(range(min = 1, max = i32::MAX))]
    #[schemars(transform = bare)]
    pub version: Option<u32>,
}

impl Inspect {
    /// Asks for the first page of the current version.
    pub fn of(id: MemoryId) -> Self {
        Self { id, page: 1, version: None }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Forget {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    #[schemars(transform = bare)]
    pub id: MemoryId,
    /// Why, for whoever looks in the trash.
    #[schemars(transform = verbatim(limits::TITLE_BYTES, "Shorten it."))]
    #[schemars(transform = bare)]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Purge {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    pub id: MemoryId,
    /// Refuse unless it is in the trash; if false, unless it is not. Default: either.
    pub in_trash: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListVersions {
    /// The id shown in [brackets].
    #[schemars(transform = memory_id)]
    pub id: MemoryId,
    /// Versions a page, which also ends after 2 MiB. Default: 1,000.
    #[serde(default = "number::<MAX_VERSIONS>")]
    #[schemars(range(min = 1, max = MAX_VERSIONS))]
    pub limit: usize,
    /// The `next_cursor` of the page before.
    pub cursor: Option<Cursor>,
}

impl ListVersions {
    pub fn from_version(id: MemoryId, first: u32) -> Self {
        Self { id, limit: MAX_VERSIONS, cursor: Some(Cursor { order: 0, row: first.into() }) }
    }

    /// Returns the number of the version that the page starts with.
    pub fn first(&self) -> u32 {
        self.cursor.map_or(1, |cursor| cursor.row.try_into().unwrap_or(u32::MAX))
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListTies {
    /// Default: the current project.
    pub project: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Request for ListTies {}
impl Request for ById {}
impl Request for Inspect {}
impl Request for Forget {}
impl Request for Purge {}
impl Request for ListVersions {}
