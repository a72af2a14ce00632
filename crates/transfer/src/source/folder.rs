//! Lists the files of a folder, and what is left out of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use walkdir::WalkDir;

use super::selection::{Selection, WORKING_FILE, why_hidden};
use crate::input::claude_code::ClaudeCodeFolders;
use crate::input::file_type::name_of;

pub(super) enum Found {
    File {
        size: u64,
    },
    /// `files` is how many a folder has.
    Skipped {
        files: Option<u64>,
        why: &'static str,
    },
    Failed(String),
}

pub(super) fn list(folder: &Path, claude_code: &mut ClaudeCodeFolders) -> Vec<(PathBuf, Found)> {
    let (kept, mut found) = (not_ignored(folder), Vec::new());
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let (entry, metadata) = match entry
            .and_then(|entry| entry.metadata().map(|own| (entry, own)))
        {
            Ok(both) => both,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                found.push((error.path().unwrap_or(folder).to_owned(), Found::Failed(cause)));
                continue;
            }
        };
        let path = entry.into_path();
        let why = why_hidden(&name_of(&path))
            .or_else(|| (!kept.contains(&path)).then_some("git ignores it"));
        let own = match why {
            Some(why) if metadata.is_dir() => {
                walk.skip_current_dir();
                let files = WalkDir::new(&path)
                    .into_iter()
                    .flatten()
                    .filter(|own| !own.file_type().is_dir());
                Found::Skipped { files: Some(files.count() as u64), why }
            }
            None if metadata.is_dir() => continue,
            Some(why) => Found::Skipped { files: None, why },
            None if !metadata.is_file() => {
                Found::Skipped { files: None, why: "it is a link, or no ordinary file" }
            }
            None if claude_code.is_a_working_file(&path) => {
                Found::Skipped { files: None, why: WORKING_FILE }
            }
            None => Found::File { size: metadata.len() },
        };
        found.push((path, own));
    }
    let selection = Selection::among(found.iter().map(|(path, _)| path.clone()));
    for (path, own) in &mut found {
        if let (Found::File { .. }, Some(why)) = (&own, selection.why_skipped(path)) {
            *own = Found::Skipped { files: None, why };
        }
    }
    found
}

/// Whoever names a folder that its repository ignores whole wants what is in it.
fn not_ignored(folder: &Path) -> HashSet<PathBuf> {
    let walk = |is_in_git: bool| {
        let mut walk = WalkBuilder::new(folder);
        walk.ignore(false).git_global(false).require_git(is_in_git).parents(is_in_git);
        walk.filter_entry(|entry| why_hidden(&name_of(entry.path())).is_none()).hidden(false);
        walk.build().flatten().map(ignore::DirEntry::into_path).collect::<HashSet<_>>()
    };
    let in_git = folder.ancestors().any(|above| above.join(".git").exists()).then(|| walk(true));
    in_git.filter(|kept| kept.iter().any(|path| path.is_file())).unwrap_or_else(|| walk(false))
}
