use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use lorekeep_checkout::{Checkout, Subject};
use lorekeep_testkit::Repo;
use lorekeep_types::{CodeCheck, MemoryId, TiedNote};
use tempfile::TempDir;

pub(crate) struct Tree {
    repo: Repo,
    scratch: Rc<TempDir>,
}

impl Deref for Tree {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Tree {
    pub(crate) fn empty() -> Self {
        let scratch = Rc::new(tempfile::tempdir().unwrap());
        Self { repo: Repo::create(&scratch.path().join("shop")), scratch }
    }

    /// Its one commit has these files.
    pub(crate) fn with(paths: &[&str]) -> Self {
        let tree = Self::empty();
        paths.iter().for_each(|path| tree.write_source(path));
        tree.commit();
        tree
    }

    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn cloned(&self, name: &str, options: &str) -> Self {
        Self {
            repo: self.clone_to(&self.scratch().join(name), options),
            scratch: Rc::clone(&self.scratch),
        }
    }

    pub(crate) fn worktree(&self, branch: &str) -> Self {
        let root = self.scratch().join(branch);
        self.git(&format!("worktree add --quiet -b {branch} {}", root.display()));
        Self { repo: Repo::at(&root, 10), scratch: Rc::clone(&self.scratch) }
    }

    pub(crate) fn open(&self) -> Checkout {
        Checkout::open(&self.root, &self.root, self.scratch()).unwrap()
    }

    pub(crate) fn save(&self, path: Option<&str>, text: &str) -> TiedNote {
        let state = self.open().state_for(&Subject { path, text, known: Vec::new() }).unwrap();
        TiedNote { tie: state.tie, ..untied(path, text, Timestamp::now()) }
    }

    pub(crate) fn note_on(&self, path: &str) -> TiedNote {
        self.save(Some(path), "Mind this")
    }

    pub(crate) fn check(&self, note: &TiedNote) -> CodeCheck {
        self.open().check(note).unwrap_or_default()
    }

    /// Gives a check in few words, like `moved b.rs +1 -1 01-03`.
    pub(crate) fn state(&self, note: &TiedNote) -> String {
        let check = self.check(note);
        let edit = check.edit.map(|edit| match edit.added.zip(edit.removed) {
            Some((added, removed)) => format!("+{added} -{removed}"),
            None => format!("{}>{}", edit.lines_before, edit.lines_now),
        });
        let words = [
            Some(check.state.to_string()),
            check.moved_to,
            edit,
            check.since.map(|time| time.strftime("%m-%d").to_string()),
            check.is_uncommitted.then(|| "uncommitted".to_owned()),
            check.unmerged_branch.map(|name| format!("on {name}")),
        ];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    }
}

pub(crate) fn untied(path: Option<&str>, text: &str, at: Timestamp) -> TiedNote {
    let (id, path) = (MemoryId::from_random(1), path.map(str::to_owned));
    TiedNote { id, path, text: text.to_owned(), at, is_from_here: false, tie: None }
}
