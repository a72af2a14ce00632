//! One look at a working tree. It keeps what it has read, so open another for each call.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::ObjectId;
use lorekeep_types::{Tie, path};

use crate::git::{Commit, Entry, Git};
use crate::history::History;
use crate::identity::{creation, path_text};
use crate::lines::short_hash;
use crate::worktree::{Content, ListedFile, Worktree};

pub struct Checkout {
    pub(crate) git: Git,
    pub(crate) worktree: Worktree,
    /// There is none before the first commit.
    pub(crate) head: Option<Commit>,
    pub(crate) branch: Option<String>,
    pub(crate) id: String,
    /// The caller works in this folder, which is relative to the top.
    pub(crate) folder: String,
    cache: PathBuf,
    history: OnceCell<History>,
    files: OnceCell<Vec<ListedFile>>,
    reflog: OnceCell<Vec<(i64, ObjectId)>>,
}

impl Checkout {
    /// `folder` is `root` or lies below it, and both are canonical. If the folder `cache` exists, the
    /// list of commits and the renames that were found are kept in it.
    pub fn open(root: &Path, folder: &Path, cache: &Path) -> Result<Self> {
        let git = Git::open(root, cache)?;
        let branch = git.repo.head_name()?.map(|name| name.shorten().to_string());
        let head = git.repo.head()?.id().map(gix::Id::detach);
        let head = head.map(|id| git.commit(id)).transpose()?.map(|(commit, _)| commit);
        let id = creation(git.repo.git_dir()).unwrap_or_else(|| path_text(root));
        let id = short_hash(id.as_bytes());
        Ok(Self {
            worktree: Worktree::new(root),
            head,
            branch,
            folder: path::normal(&path_text(folder.strip_prefix(root)?)),
            cache: cache.join(&id),
            id,
            git,
            history: OnceCell::new(),
            files: OnceCell::new(),
            reflog: OnceCell::new(),
        })
    }

    /// Says where the working tree stands, with no files.
    pub fn position(&self) -> Tie {
        let (commit, branch) = (self.head.map(|head| head.id.to_string()), self.branch.clone());
        Tie { commit, branch, worktree: self.id.clone(), ..Tie::default() }
    }

    /// Lists the commits now, so that a later call that must be quick finds them in the cache.
    pub fn prepare(&self) {
        self.history();
    }

    /// Lists the files that are committed or could be, from the top.
    pub fn paths(&self) -> Result<impl Iterator<Item = &str>> {
        Ok(self.files()?.iter().map(|file| file.path.as_str()))
    }

    pub(crate) fn history(&self) -> Option<&History> {
        let head = self.head?;
        Some(self.history.get_or_init(|| History::load(&self.git, head, &self.cache)))
    }

    /// Each entry has a time, and the commit that HEAD went to then. The oldest comes first.
    pub(crate) fn reflog(&self) -> &[(i64, ObjectId)] {
        self.reflog.get_or_init(|| {
            let read = || {
                let mut log = self.git.repo.head().ok()?.log_iter();
                let lines = log.all().ok()??.flatten();
                Some(lines.map(|line| (line.signature.seconds(), line.new_oid())).collect())
            };
            read().unwrap_or_default()
        })
    }

    /// Reads a path as the server will, and returns it from the top unless it lies outside.
    pub(crate) fn stored_path(&self, given: &str) -> String {
        path::from_top(given, &self.folder, &[path::normal(&path_text(&self.worktree.root))])
    }

    pub(crate) fn in_head(&self, path: &str) -> Result<Option<Entry>> {
        self.head.map_or(Ok(None), |head| self.git.entry(&head, path))
    }

    /// Reads what is at a path now. What git ignores is not there, since other clones would lack it.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Content>> {
        let committed = self.in_head(path)?;
        let Some(metadata) = self.worktree.metadata(path) else {
            // A sparse checkout leaves out files that are there all the same.
            let is_sparse =
                || self.git.repo.config_snapshot().boolean("core.sparseCheckout") == Some(true);
            return committed
                .filter(|_| is_sparse())
                .map(|entry| self.content_of(entry))
                .transpose();
        };
        // A folder that was removed often stays behind, with only build output in it.
        let is_absent = committed.is_none()
            && (self.worktree.is_ignored(&self.git, path, metadata.is_dir())
                || metadata.is_dir() && self.worktree.list(&self.git, path, None)?.is_empty());
        if is_absent { Ok(None) } else { self.worktree.read(path) }
    }

    pub(crate) fn content_of(&self, entry: Entry) -> Result<Content> {
        let bytes = entry.blob().map_or(Ok(None), |id| self.git.blob(id))?;
        Ok(bytes.map_or(Content::Opaque, Content::File))
    }

    pub(crate) fn files(&self) -> Result<&[ListedFile]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self.worktree.list(
            &self.git,
            "",
            self.head.map(|head| self.git.tree(&head)).transpose()?,
        )?;
        Ok(self.files.get_or_init(|| files))
    }
}
