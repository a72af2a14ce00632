//! Decides whether a difference in a target counts, and looks for one that history does not have.
//!
//! Code that is as it was needs no history. A difference counts only if this checkout comes after the
//! note's, since one that is behind it, or beside it, differs too.

use anyhow::Result;
use lorekeep_types::{CodeCheck, CodeState, Tie};

use crate::branches::Merge;
use crate::checkout::Checkout;
use crate::git::Entry;
use crate::history::History;
use crate::lines::{Signature, fingerprint};
use crate::moves::{likeliest, path_affinity};
use crate::target::Target;
use crate::timeline::Timeline;
use crate::worktree::Content;

/// A file is looked for in this many of the commits that were last checked out.
const MAX_VISITED: usize = 50;

/// How a tie stands to this checkout's history.
#[derive(Clone, Copy)]
pub(crate) enum Descent {
    /// The checkout comes after it. What the note saw came with this commit or a later one.
    After(usize),
    /// They parted at this commit, if that is known. A file counts only if it has been here as the note saw it.
    Apart(Option<usize>),
}

impl Checkout {
    /// Returns `None` before the first commit.
    pub(crate) fn descent(&self, tie: &Tie, merge: Merge) -> Option<(&History, Descent)> {
        let (history, is_own_worktree) = (self.history()?, tie.worktree == self.id);
        let commit = tie.commit.as_deref().and_then(|id| self.git.known(id));
        let (start, is_after) = if tie.commit.is_none() {
            (Some(0), is_own_worktree)
        } else if let Some(landing) = commit.and_then(|id| history.landing_of(&self.git, id)) {
            (Some(landing), merge != Merge::Pending)
        } else {
            let nearest_known = commit.or_else(|| self.git.known(&tie.work.as_ref()?.fork));
            let fork = nearest_known.and_then(|id| history.fork_of(&self.git, id));
            // If the note's own branch has gone on without its commit, that was amended or rebased.
            let is_own_branch =
                is_own_worktree && tie.branch.is_some() && tie.branch == self.branch;
            (fork, merge == Merge::Done || is_own_branch && fork < Some(history.last()))
        };
        Some((history, start.filter(|_| is_after).map_or(Descent::Apart(start), Descent::After)))
    }
}

impl<'a> Target<'a> {
    /// Returns `None` if this checkout cannot tell.
    pub(crate) fn finding(
        self,
        descent: impl Fn() -> Option<(&'a History, Descent)>,
    ) -> Result<Option<CodeCheck>> {
        let (Self { checkout, file, .. }, content) = (self, self.checkout.read(&self.file.path)?);
        if content.as_ref().is_some_and(|content| self.is_unchanged_in(content)) {
            return Ok(Some(self.result(CodeState::Current)));
        }
        // Git has stopped tracking a file that is still there, so it has no say in it.
        if content.is_none()
            && let Some(ignored @ Content::File(_)) = checkout.worktree.read(&file.path)?
        {
            return Ok(self.is_unchanged_in(&ignored).then(|| self.result(CodeState::Current)));
        }
        let is_in_a_submodule = checkout.in_head(&file.path)? == Some(Entry::Submodule);
        let Some((history, descent)) = descent().filter(|_| !is_in_a_submodule) else {
            // A submodule that is not checked out has none of its files.
            let can_tell =
                self.is_from_this_worktree() && (content.is_some() || !is_in_a_submodule);
            return can_tell.then(|| self.finding_without_commits(None)).transpose();
        };
        if let Some(first) = self.first_commit(history, descent)? {
            if checkout.git.entry(&history.at(first), &file.path)? == Some(Entry::Submodule) {
                return Ok(None);
            }
            return Timeline::new(self, history, first)?.finding();
        }
        if let Descent::After(start) = descent
            && (self.is_from_this_worktree() || !file.is_uncommitted)
        {
            let finding = self.finding_without_commits(Some((history, start)))?;
            let is_doubtful =
                finding.state == CodeState::Gone && content.is_none() && file.is_uncommitted;
            return Ok((!is_doubtful || !self.may_be_kept_elsewhere()?).then_some(finding));
        }
        if content.is_some() { Ok(None) } else { self.moved_unchanged() }
    }

    /// Finds the commit from which the file is to be followed.
    fn first_commit(&self, history: &History, descent: Descent) -> Result<Option<usize>> {
        let last = history.last();
        match descent {
            Descent::After(start) => {
                history.first_with(&self.checkout.git, &self.file.path, start, last)
            }
            Descent::Apart(Some(fork)) => self.first_as_tied(history, (fork, last)),
            Descent::Apart(None) => self.first_as_tied(history, (last, 0)),
        }
    }

    /// Whether a file that was uncommitted may have been stashed, or committed on another branch.
    fn may_be_kept_elsewhere(&self) -> Result<bool> {
        let Self { checkout: Checkout { git, .. }, file, .. } = self;
        let mut lookup = git.lookup(&file.path);
        let visited = self
            .checkout
            .reflog()
            .iter()
            .rev()
            .take(MAX_VISITED)
            .filter_map(|(_, id)| git.commit(*id).ok());
        for (commit, _) in visited {
            if lookup.is_at(&commit)? {
                return Ok(true);
            }
        }
        Ok(file.blob.as_deref().and_then(|id| git.known(id)).is_some()
            || git.tip("refs/stash").is_some())
    }

    /// Judges a file that no commit here has under the name that the note knew. It may have been renamed
    /// before it was committed or merged, which would have been `since` that commit.
    fn finding_without_commits(&self, since: Option<(&History, usize)>) -> Result<CodeCheck> {
        let (checkout, path, old) =
            (self.checkout, &self.file.path, self.tied_source()?.map(|old| Signature::of(&old)));
        if checkout.read(path)?.is_some() {
            return self.compared_with(path);
        }
        let alike = |new: &[u8]| match &old {
            Some(old) => old.similarity(&Signature::of(new)),
            None => f32::from(Some(fingerprint(new)) == self.file.version),
        };
        let mut new = checkout.new_file_like(path, alike)?;
        if let Some((history, start)) = since.filter(|_| new.is_none()) {
            let changes = checkout.git.changes(&history.at(start), &history.at(history.last()))?;
            let share = |(_, id): &(String, _)| Ok(checkout.git.blob(*id)?.map(|new| alike(&new)));
            new = likeliest(path, &changes.added, |(path, _)| path, share)?
                .map(|(path, _)| path.clone());
        }
        self.compared_with(new.as_ref().unwrap_or(path))
    }

    /// Without the commit that had the file, as in a shallow clone, it is found only if it has moved as it was.
    fn moved_unchanged(&self) -> Result<Option<CodeCheck>> {
        let Checkout { git, head, .. } = self.checkout;
        let has_commit = self.tie.commit.as_deref().and_then(|id| git.known(id)).is_some();
        let has_lines = self.tied_version().is_some_and(|version| version.lines > 0);
        let blob = self.file.blob.as_deref().and_then(|id| git.known(id));
        let is_possible = has_lines && (!has_commit || self.file.is_uncommitted);
        let Some((head, blob)) = head.zip(blob).filter(|_| is_possible) else { return Ok(None) };
        let copies = git
            .files(git.tree(&head)?)?
            .into_iter()
            .filter(|(path, id)| *id == blob && *path != self.file.path);
        let copy =
            copies.map(|(path, _)| path).max_by_key(|path| path_affinity(&self.file.path, path));
        copy.map(|path| self.compared_with(&path)).transpose()
    }
}
