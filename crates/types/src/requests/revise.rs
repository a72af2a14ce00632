use serde_json::Value;

use super::by_id::ID;
use super::{Fields, Request};
use crate::args::Args;
use crate::choice::choice;
use crate::param::Shape;
use crate::{Choice, Error, MemoryId, Param, Result};

choice! {
    /// A field that can go back to having no value, or its default.
    Clearable {
        Title = "title",
        Tags = "tags",
        Keywords = "keywords",
        Path = "path",
        Expires = "expires",
        Pinned = "pinned",
        Importance = "importance",
        Supersedes = "supersedes",
        About = "about",
        Metadata = "metadata",
        Details = "details",
        Author = "author",
        Thread = "thread",
        Source = "source",
    }
}

/// Applied in this order: `restore`, `clear`, `changes`.
#[derive(Debug, Clone, PartialEq)]
pub struct Revise {
    pub id: MemoryId,
    pub changes: Fields,
    pub clear: Vec<Clearable>,
    /// The version that the caller expects to be changing.
    pub version: Option<u32>,
    pub restore: Option<u32>,
}

impl Revise {
    pub fn of(id: MemoryId, changes: Fields) -> Self {
        Self { id, changes, clear: Vec::new(), version: None, restore: None }
    }
}

const VERSION: Shape = Shape::Count(1, i32::MAX as usize);

impl Request for Revise {
    fn params() -> Vec<Param> {
        let mut params = vec![ID, Fields::CONTENT.bare()];
        params.extend(Fields::PARAMS.map(|mut param| {
            // What is left out stays as it is.
            param.help = param.help.split("Default:").next().unwrap_or_default().trim_end();
            param.help = if param.help.is_empty() { "A new one." } else { param.help };
            param.bare()
        }));
        params.extend([
            Param::new("clear", Shape::List, "Names of fields to empty."),
            Param::new("version", VERSION, "Refuse unless this is the current version."),
            Param::new("restore", VERSION, "Go back to this version, also out of the trash."),
        ]);
        params
    }

    fn parse(arguments: Value) -> Result<Self> {
        let is_given = |name: &str| match &arguments[name] {
            Value::Null => false,
            Value::String(text) => !text.trim().is_empty(),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        };
        let given: Vec<_> = Clearable::ALL.iter().filter(|field| is_given(field.name())).collect();
        let mut args = Args::of::<Self>(arguments)?;
        let request = Self {
            id: args.id()?,
            changes: Fields::read(&mut args)?,
            clear: args.choices("clear")?.unwrap_or_default(),
            version: args.count("version")?.map(|version| version as u32),
            restore: args.count("restore")?.map(|version| version as u32),
        };
        // Details are merged, so clearing them first is the way to replace them.
        let is_both = |field: &&Clearable| given.contains(field) && **field != Clearable::Details;
        if let Some(field) = request.clear.iter().find(is_both) {
            return Err(Error::invalid(format!("{field} is both given and in clear. Drop one.")));
        }
        if request.changes == Fields::default()
            && request.clear.is_empty()
            && request.restore.is_none()
        {
            return Err(Error::invalid("Nothing to change. Pass a field, clear or restore."));
        }
        Ok(request)
    }
}
