//! The file of one memory in a mirror. What is written here reads back as the same fields.

use std::path::Path;

use itertools::Itertools;
use lorekeep_types::requests::{MirroredNote, Request};
use lorekeep_types::{Memory, MemoryId, Object, Scope};
use serde_json::{Value, json};

use crate::error::Result;
use crate::input::decode;
use crate::input::front_matter::{front_matter, opening_block};
use crate::linked::{CONFLICT_START, refuse_conflict_markers};
use crate::markdown_export::{fields, file_name, markdown};
use crate::private::has_private;

const ID: &str = "lorekeep";
/// The link and the sync decide these, so in a file they are only metadata.
const NOT_FIELDS: [&str; 4] = ["id", "base", "content", "project"];
const NAME_WORDS: usize = 6;

#[derive(Clone, PartialEq)]
pub struct MirrorFile {
    /// A file that a person has written may have none.
    pub id: Option<MemoryId>,
    /// These are the arguments of a mirrored note, but for its id and its base.
    pub fields: Object,
}

impl MirrorFile {
    /// Returns the name for a new file. With the id in it, no two people make the same one.
    pub fn name(memory: &Memory) -> String {
        let words =
            file_name(memory.text.title.as_deref().unwrap_or(&memory.text.content)).to_lowercase();
        format!(
            "{}-{}.md",
            words.split(' ').take(NAME_WORDS).join("-").trim_start_matches('-'),
            memory.id
        )
    }

    /// The text has nothing that differs between two stores which hold the memory.
    pub fn write(memory: &Memory) -> String {
        let mut fields = fields(memory);
        fields["project"] = Value::Null;
        fields["scope"] = json!(
            Some(memory.scope).filter(|own| *own == Scope::Project && memory.text.path.is_some())
        );
        (fields["supersedes"], fields["user"]) =
            (json!(memory.supersedes), json!(memory.created_by.user));
        let escape =
            |line| if is_like_a_marker(line) { format!("\\{line}") } else { line.to_owned() };
        markdown(
            &fields,
            &memory.text.content.trim_matches('\n').trim_end().lines().map(escape).join("\n"),
        )
    }

    /// A file with no id and no title is titled by its name. A field that memories lack becomes metadata.
    pub fn read(bytes: &[u8], path: &str) -> Result<Self> {
        let text = decode::text(bytes, None)?;
        refuse_conflict_markers(&text)?;
        if has_private(&text) {
            return Err(
                "it has <private> text, which a mirror cannot keep apart. Take that out".into()
            );
        }
        let (mut given, body) = match front_matter(&text) {
            Some((row, body)) => (row.0, body),
            None if opening_block(&text).is_some_and(|(block, _)| block.contains(ID))
                || text.trim_start().starts_with(&format!("---\n{ID}:")) =>
            {
                return Err("its front matter is not valid YAML between two lines of ---".into());
            }
            None => (Object::new(), &*text),
        };
        let id = given
            .shift_remove(ID)
            .map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned).parse());
        let id = id.transpose().map_err(|_| {
            format!("its {ID} line has no memory's id. Restore that, or remove the line")
        })?;
        let is_a_field = |name: &str| {
            !NOT_FIELDS.contains(&name)
                && MirroredNote::params().iter().any(|param| param.name == name)
        };
        let (mut fields, others): (Object, Object) =
            given.into_iter().partition(|(name, _)| is_a_field(name));
        if !others.is_empty()
            && let Value::Object(metadata) = fields.entry("metadata").or_insert(json!({}))
        {
            metadata.extend(others);
        }
        if id.is_none() {
            let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            fields.entry("title").or_insert(stem.into());
        }
        let unescape = |line: &'_ str| {
            line.strip_prefix('\\').filter(|_| is_like_a_marker(line)).unwrap_or(line).to_owned()
        };
        fields.insert(
            "content".to_owned(),
            body.trim_matches('\n').trim_end().lines().map(unescape).join("\n").into(),
        );
        Ok(Self { id, fields })
    }
}

/// A note about merging may quote a conflict marker, which gets a backslash in its file.
fn is_like_a_marker(line: &str) -> bool {
    line.trim_start_matches('\\').starts_with(CONFLICT_START)
}
