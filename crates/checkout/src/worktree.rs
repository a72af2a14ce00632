//! Reads the files on disk. Paths come from stored notes, so none may lead out of the working tree.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;
use gix::{ObjectId, worktree::Stack};
use lorekeep_types::path;

use crate::git::{Entry, Git, MAX_FILE_BYTES};

/// A listing ends after this many files.
const MAX_LISTED: usize = 200_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Content {
    File(Vec<u8>),
    /// It is a folder, or a file that is too large to read.
    Opaque,
}

pub(crate) struct ListedFile {
    pub(crate) path: String,
    /// HEAD does not have it.
    pub(crate) is_new: bool,
}

pub(crate) struct Worktree {
    pub(crate) root: PathBuf,
    ignored: OnceCell<Option<RefCell<Stack>>>,
}

impl Content {
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        if let Self::File(bytes) = self { Some(bytes) } else { None }
    }
}

/// Whether a path is normal, and can name something that git tracks.
pub(crate) fn is_inside(path: &str) -> bool {
    let is_a_name =
        |part: &str| !["", ".", ".."].contains(&part) && !part.eq_ignore_ascii_case(".git");
    let is_unusable =
        path.contains(['\\', '\0']) || lorekeep_platform::IS_WINDOWS && path.contains(':');
    !is_unusable && !path::is_absolute(path) && path.split('/').all(is_a_name)
}

impl Worktree {
    /// `root` must be canonical.
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), ignored: OnceCell::new() }
    }

    /// Like git, this follows no symbolic link, neither at the path's end nor on the way.
    pub(crate) fn metadata(&self, path: &str) -> Option<Metadata> {
        let metadata =
            fs::symlink_metadata(self.root.join(Some(path).filter(|path| is_inside(path))?))
                .ok()?;
        let is_a_folder =
            |folder| fs::symlink_metadata(self.root.join(folder)).is_ok_and(|own| own.is_dir());
        path::ancestors(path).skip(1).all(is_a_folder).then_some(metadata)
    }

    pub(crate) fn read(&self, path: &str) -> Result<Option<Content>> {
        let Some(metadata) = self.metadata(path) else { return Ok(None) };
        Ok(Some(if metadata.is_symlink() {
            Content::File(
                fs::read_link(self.root.join(path))?.into_os_string().into_encoded_bytes(),
            )
        } else if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES {
            Content::File(fs::read(self.root.join(path))?)
        } else {
            Content::Opaque
        }))
    }

    pub(crate) fn is_ignored(&self, git: &Git, path: &str, is_folder: bool) -> bool {
        let stack = self.ignored.get_or_init(|| {
            let no_index = gix::index::State::new(git.repo.object_hash());
            let stack =
                git.repo.excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
            Some(RefCell::new(stack.ok()?.detach()))
        });
        let mode = Some(if is_folder { Mode::DIR } else { Mode::FILE });
        stack.as_ref().is_some_and(|stack| {
            stack
                .borrow_mut()
                .at_path(path, mode, &git.repo.objects)
                .is_ok_and(|found| found.is_excluded())
        })
    }

    /// Lists the files below `folder` that are committed or could be. `tree` is that folder in HEAD.
    pub(crate) fn list(
        &self,
        git: &Git,
        folder: &str,
        tree: Option<ObjectId>,
    ) -> Result<Vec<ListedFile>> {
        let (mut files, mut folders) = (Vec::new(), vec![(folder.to_owned(), tree)]);
        while let Some((folder, tree)) = folders.pop().filter(|_| files.len() < MAX_LISTED) {
            let committed =
                HashMap::<_, _>::from_iter(tree.map_or(Ok(Vec::new()), |tree| git.entries(tree))?);
            for found in fs::read_dir(self.root.join(&folder)).into_iter().flatten().flatten() {
                let Some(name) =
                    found.file_name().into_string().ok().filter(|name| is_inside(name))
                else {
                    continue;
                };
                let (entry, is_folder) = (committed.get(&name), found.file_type()?.is_dir());
                let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
                match (entry, is_folder) {
                    (Some(Entry::Submodule), _) => {}
                    (Some(Entry::Folder(tree)), true) => folders.push((path, Some(*tree))),
                    (Some(_), false) => files.push(ListedFile { path, is_new: false }),
                    _ if self.is_ignored(git, &path, is_folder) => {}
                    // It is another repository, or a worktree of this one.
                    (_, true) if found.path().join(".git").exists() => {}
                    (_, true) => folders.push((path, None)),
                    (None, false) => files.push(ListedFile { path, is_new: true }),
                }
            }
        }
        files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }
}
