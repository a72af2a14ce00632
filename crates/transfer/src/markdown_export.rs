//! Writes memories as a folder that people can read: a file for each, by project and kind.

use std::fs;
use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use lorekeep_types::{GLOBAL, Memory};
use serde_json::{Value, json};

const NAME_BYTES: usize = 60;

pub struct MarkdownFolder(pub PathBuf);

impl MarkdownFolder {
    pub fn add(&self, memory: &Memory) -> io::Result<()> {
        let text = &memory.text;
        let project = memory.project.as_deref().unwrap_or(GLOBAL);
        let folder = self.0.join(file_name(project)).join(memory.kind.to_string());
        let heading = file_name(text.title.as_deref().unwrap_or(&text.content));
        fs::create_dir_all(&folder)?;
        let file = folder.join(format!("{} {heading} {}.md", memory.at.strftime("%F"), memory.id));
        fs::write(file, markdown(&fields(memory), &text.content))
    }
}

/// Some of them are empty.
pub(crate) fn fields(memory: &Memory) -> Value {
    let text = &memory.text;
    json!({
        "lorekeep": memory.id, "title": text.title, "kind": memory.kind, "project": memory.project, "path": text.path,
        "audience": Some(memory.audience).filter(|own| !own.is_shared()),
        "at": memory.at, "expires": memory.expires, "pinned": memory.pinned.then_some(true),
        "importance": Some(memory.importance).filter(|own| *own != Memory::DEFAULT_IMPORTANCE),
        "tags": text.tags, "keywords": text.keywords, "cues": text.cues, "about": text.about, "author": text.author, "thread": text.thread,
        "source": text.source, "details": text.details, "metadata": text.metadata,
    })
}

pub(crate) fn markdown(fields: &Value, content: &str) -> String {
    let is_filled =
        |(_, value): &(&String, &Value)| ![Value::Null, json!([]), json!({})].contains(value);
    // JSON is YAML too, and leaves no text a way out of its quotes.
    let filled = fields.as_object().into_iter().flatten().filter(is_filled);
    let lines = filled.map(|(name, value)| format!("{name}: {value}\n"));
    format!("---\n{}---\n\n{content}\n", lines.collect::<String>())
}

/// Keeps the text's first words, in a form that is safe on any system and leads to no other folder.
pub(crate) fn file_name(text: &str) -> String {
    let words = text.split(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'));
    let name = words.filter(|word| !word.is_empty()).take(10).join(" ");
    let name = name[..name.floor_char_boundary(NAME_BYTES)].trim();
    let is_a_device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase().as_str());
    if name.is_empty() || is_a_device { format!("{name}_") } else { name.to_owned() }
}
