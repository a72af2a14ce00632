//! Reads a repository's objects and references. An object that is missing is an error, never an absence.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use gix::ObjectId;
use gix::diff::tree::recorder::Change;
use gix::diff::tree::{Recorder, State};
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryMode;

use crate::lines::{Signature, short_hash};
use crate::rename_cache::RenameCache;

const OBJECT_CACHE_BYTES: usize = 64 << 20;
/// The content of a larger file is never read.
pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;

pub(crate) struct Git {
    pub(crate) repo: gix::Repository,
    pub(crate) renames: RenameCache,
    changes: RefCell<HashMap<(ObjectId, ObjectId), Rc<Changes>>>,
    signatures: RefCell<HashMap<ObjectId, Option<Rc<Signature>>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Commit {
    pub(crate) id: ObjectId,
    /// When it was committed, in seconds since 1970.
    pub(crate) time: i64,
    pub(crate) is_merge: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    File(ObjectId),
    Folder(ObjectId),
    /// The path is a submodule, or lies within one.
    Submodule,
}

/// The files in which two trees differ, each with its blob. A modified file has its later one.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) added: Vec<(String, ObjectId)>,
    pub(crate) removed: Vec<(String, ObjectId)>,
    pub(crate) modified: Vec<(String, ObjectId)>,
}

/// Finds one path in many trees. Commits share most of their folders, so each of those is read once.
pub(crate) struct Lookup<'a> {
    git: &'a Git,
    path: &'a str,
    /// The key is a folder, and the length of the path that is left below it.
    known: HashMap<(ObjectId, usize), Option<Entry>>,
}

impl Entry {
    fn new(mode: EntryMode, id: ObjectId) -> Self {
        match (mode.is_tree(), mode.is_commit()) {
            (true, _) => Self::Folder(id),
            (_, true) => Self::Submodule,
            _ => Self::File(id),
        }
    }

    pub(crate) fn blob(self) -> Option<ObjectId> {
        if let Self::File(id) = self { Some(id) } else { None }
    }
}

impl Git {
    /// Only the repository's own configuration is read, and nothing that it names is run.
    pub(crate) fn open(root: &Path, cache: &Path) -> Result<Self> {
        let mut repo = gix::open_opts(root, gix::open::Options::isolated())?;
        repo.object_cache_size(OBJECT_CACHE_BYTES);
        // Otherwise each object that a shallow clone lacks would have the packs listed again.
        repo.objects.refresh_never();
        let renames = RenameCache::new(
            cache.join(short_hash(repo.common_dir().as_os_str().as_encoded_bytes())),
        );
        Ok(Self { repo, renames, changes: RefCell::default(), signatures: RefCell::default() })
    }

    /// Returns the id if it is that of an object in this repository.
    pub(crate) fn known(&self, id: &str) -> Option<ObjectId> {
        let id = ObjectId::from_hex(id.as_bytes()).ok();
        id.filter(|id| id.kind() == self.repo.object_hash() && self.repo.has_object(id))
    }

    /// Returns the commit and its parents.
    pub(crate) fn commit(&self, id: ObjectId) -> Result<(Commit, Vec<ObjectId>)> {
        let object = self.repo.find_commit(id)?;
        let decoded = object.decode()?;
        let (parents, time) = (Vec::from_iter(decoded.parents()), decoded.committer()?.seconds());
        Ok((Commit { id, time, is_merge: parents.len() > 1 }, parents))
    }

    pub(crate) fn tree(&self, commit: &Commit) -> Result<ObjectId> {
        Ok(self.repo.find_commit(commit.id)?.tree_id()?.detach())
    }

    /// Walks from a commit through its first parents, as far as the repository has them.
    pub(crate) fn first_parents(&self, start: ObjectId) -> impl Iterator<Item = Commit> {
        let read = |id| self.commit(id).ok();
        let commits =
            std::iter::successors(read(start), move |(_, parents)| read(*parents.first()?));
        commits.map(|(commit, _)| commit)
    }

    /// Returns the commit that a full name like `refs/heads/main` leads to.
    pub(crate) fn tip(&self, name: &str) -> Option<ObjectId> {
        Some(self.repo.try_find_reference(name).ok()??.peel_to_id().ok()?.detach())
    }

    /// Returns `None` for a blob that is too large to read.
    pub(crate) fn blob(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        if self.repo.find_header(id)?.size() > MAX_FILE_BYTES {
            return Ok(None);
        }
        Ok(Some(self.repo.find_blob(id)?.take_data()))
    }

    pub(crate) fn signature(&self, blob: ObjectId) -> Result<Option<Rc<Signature>>> {
        if let Some(known) = self.signatures.borrow().get(&blob) {
            return Ok(known.clone());
        }
        let signature = self.blob(blob)?.map(|text| Rc::new(Signature::of(&text)));
        self.signatures.borrow_mut().insert(blob, signature.clone());
        Ok(signature)
    }

    /// Returns `None` for a blob that is too large to read.
    pub(crate) fn similarity(&self, text: &Signature, blob: ObjectId) -> Result<Option<f32>> {
        Ok(self.signature(blob)?.map(|other| text.similarity(&other)))
    }

    pub(crate) fn lookup<'a>(&'a self, path: &'a str) -> Lookup<'a> {
        Lookup { git: self, path, known: HashMap::new() }
    }

    pub(crate) fn entry(&self, commit: &Commit, path: &str) -> Result<Option<Entry>> {
        self.lookup(path).at(commit)
    }

    /// Returns `None` unless the path is a file that can be read.
    pub(crate) fn content(&self, commit: &Commit, path: &str) -> Result<Option<Vec<u8>>> {
        self.entry(commit, path)?.and_then(Entry::blob).map_or(Ok(None), |id| self.blob(id))
    }

    pub(crate) fn entries(&self, folder: ObjectId) -> Result<Vec<(String, Entry)>> {
        let tree = self.repo.find_tree(folder)?;
        let entries = tree.decode()?.entries.into_iter();
        Ok(entries
            .map(|own| (own.filename.to_string(), Entry::new(own.mode, own.oid.to_owned())))
            .collect())
    }

    /// Lists every file below a folder, with its path from there.
    pub(crate) fn files(&self, folder: ObjectId) -> Result<Vec<(String, ObjectId)>> {
        let (mut files, mut folders) = (Vec::new(), vec![(String::new(), folder)]);
        while let Some((prefix, folder)) = folders.pop() {
            for (name, entry) in self.entries(folder)? {
                match entry {
                    Entry::File(id) => files.push((format!("{prefix}{name}"), id)),
                    Entry::Folder(id) => folders.push((format!("{prefix}{name}/"), id)),
                    Entry::Submodule => {}
                }
            }
        }
        Ok(files)
    }

    pub(crate) fn changes(&self, from: &Commit, to: &Commit) -> Result<Rc<Changes>> {
        if let Some(known) = self.changes.borrow().get(&(from.id, to.id)) {
            return Ok(Rc::clone(known));
        }
        let (before, after) =
            (self.repo.find_tree(self.tree(from)?)?, self.repo.find_tree(self.tree(to)?)?);
        let [before, after] =
            [&before, &after].map(|tree| TreeRefIter::from_bytes(&tree.data, tree.id.kind()));
        let (mut recorder, mut changes) = (Recorder::default(), Changes::default());
        gix::diff::tree(before, after, State::default(), &self.repo.objects, &mut recorder)?;
        for change in recorder.records {
            let (list, mode, id, path) = match change {
                Change::Addition { entry_mode, oid, path, .. } => {
                    (&mut changes.added, entry_mode, oid, path)
                }
                Change::Deletion { entry_mode, oid, path, .. } => {
                    (&mut changes.removed, entry_mode, oid, path)
                }
                Change::Modification { entry_mode, oid, path, .. } => {
                    (&mut changes.modified, entry_mode, oid, path)
                }
            };
            list.extend(Entry::new(mode, id).blob().map(|id| (path.to_string(), id)));
        }
        let changes = Rc::new(changes);
        self.changes.borrow_mut().insert((from.id, to.id), Rc::clone(&changes));
        Ok(changes)
    }
}

impl Lookup<'_> {
    pub(crate) fn at(&mut self, commit: &Commit) -> Result<Option<Entry>> {
        self.below(self.git.tree(commit)?, self.path)
    }

    pub(crate) fn is_at(&mut self, commit: &Commit) -> Result<bool> {
        Ok(self.at(commit)?.is_some())
    }

    fn below(&mut self, folder: ObjectId, path: &str) -> Result<Option<Entry>> {
        if let Some(known) = self.known.get(&(folder, path.len())) {
            return Ok(*known);
        }
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        let entry = self
            .git
            .repo
            .find_tree(folder)?
            .find_entry(name)
            .map(|own| Entry::new(own.mode(), own.object_id()));
        let found = match entry {
            Some(Entry::Folder(inner)) if !rest.is_empty() => self.below(inner, rest)?,
            Some(Entry::File(_)) if !rest.is_empty() => None,
            entry => entry,
        };
        self.known.insert((folder, path.len()), found);
        Ok(found)
    }
}
