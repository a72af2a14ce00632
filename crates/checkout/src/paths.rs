//! Answers for a path that a caller names: what it was called before, and what was meant if it is not there.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lorekeep_types::MissingPath;
use lorekeep_types::path::{ancestors, file_name, normal};
use walkdir::WalkDir;

use crate::checkout::Checkout;
use crate::git::Entry;
use crate::identity::path_text;
use crate::lines::Signature;
use crate::moves::{follow, likeliest};
use crate::naming::ends_with;
use crate::worktree::{Content, is_inside};

/// A file's name must be this much like the one that was given, from 0 to 1.
const MIN_NAME_SIMILARITY: f64 = 0.4;
/// Outside git, nothing says which files matter, so the search is kept short.
const MAX_WALKED: usize = 10_000;

impl Checkout {
    /// Returns the earlier names of a path, and the folders of those. Any that is in use again is left out.
    pub fn former_names(&self, given: &str) -> Result<(Vec<String>, Vec<String>)> {
        let path = self.stored_path(given);
        let Some(history) = self.history().filter(|_| is_inside(&path)) else {
            return Ok(Default::default());
        };
        let committed =
            if self.in_head(&path)?.is_some() { Some(path) } else { self.source_on_disk(&path)? };
        let Some(committed) = committed else { return Ok(Default::default()) };
        let trail = follow(&self.git, history, &committed, history.last(), 0)?;
        let is_unused = |path: &&str| self.read(path).is_ok_and(|content| content.is_none());
        let paths = trail.paths().filter(is_unused).collect_vec();
        let folders =
            paths.iter().flat_map(|path| ancestors(path).skip(1)).unique().filter(is_unused);
        let folders = folders.map(str::to_owned).collect();
        Ok((paths.into_iter().map(str::to_owned).collect(), folders))
    }

    /// Finds the committed file that a new one was moved from. Only those in its folder or of its name
    /// are tried, since asking the disk about all would take too long.
    fn source_on_disk(&self, path: &str) -> Result<Option<String>> {
        let (Some(head), Some(Content::File(content))) = (self.head, self.read(path)?) else {
            return Ok(None);
        };
        let content = Signature::of(&content);
        let folder = |path| ancestors(path).nth(1);
        let mut files = self.git.files(self.git.tree(&head)?)?;
        files.retain(|(old, _)| {
            (file_name(old) == file_name(path) || ancestors(old).nth(1) == folder(path))
                && self.worktree.metadata(old).is_none()
        });
        let found = likeliest(
            path,
            &files,
            |(old, _)| old,
            |(_, blob)| self.git.similarity(&content, *blob),
        )?;
        Ok(found.map(|(old, _)| old.clone()))
    }

    /// Takes a path from the top. Returns `None` if something is there, or if git has no say in it.
    pub(crate) fn missing(&self, path: &str) -> Result<Option<MissingPath>> {
        let is_there = || self.worktree.root.join(path).exists();
        if !is_inside(path)
            || is_there()
            || self.read(path)?.is_some()
            || self.in_head(path)? == Some(Entry::Submodule)
        {
            return Ok(None);
        }
        if let Some(history) = self.history()
            && let Some(last) = history.first_with(&self.git, path, history.last(), 0)?
            && let Some(new) = self.path_since(history, path, last)?
        {
            return Ok(Some(MissingPath::MovedTo(new)));
        }
        Ok(Some(MissingPath::Nearest(nearest(path, self.paths()?))))
    }
}

/// For a folder outside git, finds the file below it whose path is most like one that is not there.
pub fn nearest_file(folder: &Path, path: &str) -> Option<String> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries =
        WalkDir::new(folder).into_iter().filter_entry(is_shown).flatten().take(MAX_WALKED);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let files =
        files.filter_map(|file| Some(normal(&path_text(file.path().strip_prefix(folder).ok()?))));
    nearest(path, files.collect_vec().iter().map(String::as_str))
}

/// The name counts most, and the folders decide between names that are equally near.
fn nearest<'a>(path: &str, files: impl Iterator<Item = &'a str>) -> Option<String> {
    let alike = |one: &str, other: &str| {
        strsim::normalized_levenshtein(&one.to_lowercase(), &other.to_lowercase())
    };
    let by_name = files.map(|file| (alike(file_name(path), file_name(file)), file));
    let scored = by_name.filter(|(name, _)| *name >= MIN_NAME_SIMILARITY).map(|(name, file)| {
        (2.0 * name + if ends_with(file, path) { 1.0 } else { alike(path, file) }, file)
    });
    scored
        .max_by(|one, other| one.0.total_cmp(&other.0).then(other.1.cmp(one.1)))
        .map(|(_, file)| file.to_owned())
}
