//! Reads one file of a linked folder, by itself, as the fields of its memories.

use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::export::Exported;
use lorekeep_types::{Audience, Memory, Object, Scope, Text};
use serde_json::{Value, json};

use crate::batch::ImportBatch;
use crate::discovery::role_of;
use crate::error::Result;
use crate::importers::{documents, markdown};
use crate::input::decode;
use crate::input::file_type::{FileType, name_of, unpacked_name};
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
    let name = name_of(file);
    let is_readable = matches!(FileType::of(file), FileType::Prose | FileType::Document)
        || role_of(&format!("docs/{name}")).is_some();
    is_readable && unpacked_name(file) == name && !name.starts_with("~$")
}

impl LinkedFile<'_> {
    /// Each result has the arguments of a save that the file gives, and never a project.
    pub fn read(&self, bytes: &[u8]) -> Result<Vec<Object>> {
        let options = Options { project: Some(self.project.to_owned()), ..Options::new(UNDATED) };
        let mut batch = ImportBatch::new(options);
        if self.is_in_repository {
            batch.file.role = role_of(self.path).or(Some(Role::Doc));
            batch.file.path_here = Some(self.path.to_owned());
        }
        let file = Path::new(self.path);
        if FileType::of(file) == FileType::Document {
            documents::read(bytes, file, &mut batch)?;
        } else {
            let text = decode::text(bytes, None)?;
            refuse_conflict_markers(&text)?;
            markdown::read(&text, file, &mut batch)?;
        }
        let fields = batch.finish()?.1.into_iter().filter_map(|record| match record {
            Exported::Memory(exported) => {
                Some(self.fields(exported.memory, exported.hints.is_private))
            }
            _ => None,
        });
        // The store would merge two sections that are the same.
        Ok(fields.unique().collect())
    }

    fn fields(&self, mut memory: Memory, is_private: bool) -> Object {
        memory.text.metadata.insert(Text::LINKED_FILE.to_owned(), self.path.into());
        let scope = if self.is_in_repository { memory.scope } else { Scope::File };
        let others = json!({
            "kind": memory.kind,
            "scope": memory.text.path.is_some().then_some(scope),
            "at": Some(memory.at).filter(|at| *at != UNDATED),
            "audience": is_private.then_some(Audience::Private),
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
