//! Reads one file of a linked folder, by itself, as the fields of its memories.

use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::export::Exported;
use lorekeep_types::{Memory, Object, Scope, Text};
use serde_json::{Value, json};

use crate::batch::ImportBatch;
use crate::detect::{PROSE, extension};
use crate::discovery::role_of;
use crate::error::Result;
use crate::importers::markdown;
use crate::input::decode;
use crate::options::{Options, Role};

/// Stands for the time of a note that gives none.
const UNDATED: Timestamp = Timestamp::UNIX_EPOCH;

pub struct LinkedFile<'a> {
    /// It starts at the top of the project's repository if the file lies there, or else with the folder's name.
    pub path: &'a str,
    pub is_in_repository: bool,
    pub project: &'a str,
}

/// Whether a file of this name gives memories in a linked folder.
pub fn is_a_note(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_prose =
        PROSE.contains(&extension(file).as_str()) || role_of(&format!("docs/{name}")).is_some();
    is_prose && !name.to_lowercase().ends_with(".gz")
}

impl LinkedFile<'_> {
    /// Each result has the arguments of a save that the file gives, and never a project.
    pub fn read(&self, bytes: &[u8]) -> Result<Vec<Object>> {
        let text = decode::text(bytes)?;
        refuse_conflict_markers(&text)?;
        let options = Options { project: Some(self.project.to_owned()), ..Options::new(UNDATED) };
        let mut batch = ImportBatch::new(options);
        if self.is_in_repository {
            batch.role = role_of(self.path).or(Some(Role::Doc));
            batch.path_here = Some(self.path.to_owned());
        }
        markdown::read(&text, Path::new(self.path), &mut batch)?;
        let fields = batch.records().into_iter().filter_map(|record| match record {
            Exported::Memory(exported) => Some(self.fields(exported.memory)),
            _ => None,
        });
        // The store would merge two sections that are the same.
        Ok(fields.unique().collect())
    }

    fn fields(&self, mut memory: Memory) -> Object {
        memory.text.metadata.insert(Text::LINKED_FILE.to_owned(), self.path.into());
        let scope = if self.is_in_repository { memory.scope } else { Scope::File };
        let others = json!({
            "kind": memory.kind,
            "scope": memory.text.path.is_some().then_some(scope),
            "at": Some(memory.at).filter(|at| *at != UNDATED),
            "expires": memory.expires,
            "pinned": memory.pinned.then_some(true),
            "importance": Some(memory.importance).filter(|own| *own != Memory::DEFAULT_IMPORTANCE),
        });
        let all =
            [json!(memory.text), others].into_iter().filter_map(|part| part.as_object().cloned());
        let empty = [Value::Null, json!([]), json!({})];
        all.flatten().filter(|(_, value)| !empty.contains(value)).collect()
    }
}

pub(crate) const CONFLICT_START: &str = "<<<<<<< ";

pub(crate) fn refuse_conflict_markers(text: &str) -> Result<()> {
    let mut lines = text.lines();
    let Some(start) = lines.position(|line| line.starts_with(CONFLICT_START)) else {
        return Ok(());
    };
    if lines.any(|line| line.trim_end() == "=======")
        && lines.any(|line| line.starts_with(">>>>>>> "))
    {
        return Err(format!("line {} has a conflict marker. Finish the merge", start + 1));
    }
    Ok(())
}
