//! Tells a change that someone made to a folder's file from one that came of checking out another commit.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use anyhow::Result;
use gix::ObjectId;
use gix::hash::Kind;
use gix::objs::compute_hash;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::git::{Entry, Git};
use crate::identity::path_text;

/// What lies further back is taken not to be in a commit's history.
const MAX_COMMITS: usize = 20_000;

/// A file's content as git would know it, and the commit that was checked out when it was seen.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sighting {
    /// There are two if git may have changed its line endings.
    blobs: Vec<String>,
    commit: Option<String>,
}

pub struct FolderHistory {
    /// There is none outside git.
    git: Option<Git>,
    folder: String,
    head: Option<ObjectId>,
    pasts: HashMap<ObjectId, Past>,
}

/// What the folder has held in the history of one commit, which is read only as far back as need be.
#[derive(Default)]
struct Past {
    unread: VecDeque<ObjectId>,
    /// These commits and trees have been queued or read.
    seen: HashSet<ObjectId>,
    commits: usize,
    /// The files of the commit itself.
    first: HashMap<String, ObjectId>,
    paths: HashSet<String>,
    blobs: HashSet<ObjectId>,
}

impl FolderHistory {
    /// `root` is the top of the working tree that the folder is in, if it is in one.
    pub fn open(root: Option<&Path>, folder: &Path, cache: &Path) -> Result<Self> {
        let git = root.map(|root| Git::open(root, cache)).transpose()?;
        let folder =
            root.and_then(|root| folder.strip_prefix(root).ok()).map(path_text).unwrap_or_default();
        let head = git.as_ref().and_then(|git| git.tip("HEAD"));
        Ok(Self { git, folder: folder.replace('\\', "/"), head, pasts: HashMap::new() })
    }

    /// Git changes the files before it moves HEAD, so what is read meanwhile belongs to no commit.
    pub fn is_changing(&self) -> bool {
        self.git.as_ref().is_some_and(|git| {
            ["index.lock", "HEAD.lock"].iter().any(|lock| git.repo.git_dir().join(lock).exists())
                || git.tip("HEAD") != self.head
        })
    }

    pub fn sighting(&self, bytes: &[u8]) -> Sighting {
        let kind = self.git.as_ref().map_or(Kind::Sha1, |git| git.repo.object_hash());
        let with_line_feeds = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let hash = |bytes| compute_hash(kind, gix::objs::Kind::Blob, bytes).ok();
        let blobs = [bytes, with_line_feeds.as_bytes()].into_iter().dedup().filter_map(hash);
        Sighting { blobs: blobs.map(|id| id.to_string()).collect(), commit: self.head() }
    }

    /// Whether the file is as it is `now`, or missing, only because this commit lacks what it was `before`.
    pub fn is_behind(&mut self, path: &str, before: &Sighting, now: Option<&Sighting>) -> bool {
        let Some(git) = &self.git else { return false };
        let known =
            |seen: &Sighting| Vec::from_iter(seen.blobs.iter().filter_map(|id| git.known(id)));
        let (old, new) = (known(before), now.map(known));
        let (head, then) = (self.head, before.commit.as_ref().and_then(|id| git.known(id)));
        let Some(new) = new else {
            let had_path = |past: &Past| past.paths.contains(path);
            return !self.finds(head, had_path) && (!old.is_empty() || self.finds(then, had_path));
        };
        let has_any =
            |past: &Past, blobs: &[ObjectId]| blobs.iter().any(|id| past.blobs.contains(id));
        now.is_some_and(|now| self.is_committed(path, now))
            && (!old.is_empty() || head != then)
            && (old.is_empty() || !self.finds(head, |past| has_any(past, &old)))
            && self.finds(then, |past| has_any(past, &new))
    }

    /// A file that differs from the commit that is checked out has been edited.
    pub fn is_committed(&mut self, path: &str, file: &Sighting) -> bool {
        self.finds(self.head, |past| past.commits > 0)
            && self
                .head
                .and_then(|head| self.pasts[&head].first.get(path))
                .is_some_and(|id| file.blobs.contains(&id.to_string()))
    }

    pub fn head(&self) -> Option<String> {
        self.head.map(|id| id.to_string())
    }

    /// Whether the commit that is checked out descends from this other one.
    pub fn is_after(&self, commit: &str) -> bool {
        let is_after = |git: &Git, head| {
            let then = git.known(commit).filter(|then| *then != head)?;
            Some(git.repo.merge_base(head, then).ok()?? == then)
        };
        self.git.as_ref().zip(self.head).and_then(|(git, head)| is_after(git, head)) == Some(true)
    }

    /// Reads further into the commit's history until `is_found` holds.
    fn finds(&mut self, commit: Option<ObjectId>, is_found: impl Fn(&Past) -> bool) -> bool {
        let Some((git, commit)) = self.git.as_ref().zip(commit) else { return false };
        let past = self
            .pasts
            .entry(commit)
            .or_insert_with(|| Past { unread: [commit].into(), ..Past::default() });
        while !is_found(past) {
            let Some(next) = past.unread.pop_front().filter(|_| past.commits < MAX_COMMITS) else {
                return false;
            };
            // A shallow clone lacks the commits before some point.
            _ = past.read(git, next, &self.folder);
        }
        true
    }
}

impl Past {
    fn read(&mut self, git: &Git, id: ObjectId, folder: &str) -> Result<()> {
        self.commits += 1;
        let (commit, parents) = git.commit(id)?;
        self.unread.extend(parents.into_iter().filter(|parent| self.seen.insert(*parent)));
        let entry = if folder.is_empty() {
            Some(Entry::Folder(git.tree(&commit)?))
        } else {
            git.entry(&commit, folder)?
        };
        if let Some(Entry::Folder(tree)) = entry
            && self.seen.insert(tree)
        {
            let files = git.files(tree)?;
            if self.commits == 1 {
                self.first.extend(files.clone());
            }
            for (path, blob) in files {
                self.paths.insert(path);
                self.blobs.insert(blob);
            }
        }
        Ok(())
    }
}
