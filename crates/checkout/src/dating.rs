//! Ties a note that lists no files to those of its commit, or of the commit of its date.

use std::cell::OnceCell;

use anyhow::Result;
use jiff::Timestamp;
use lorekeep_types::{Tie, TiedFile, TiedNote, path};

use crate::checkout::Checkout;
use crate::git::{Commit, Entry};
use crate::history::History;
use crate::naming::{Files, ends_with, named_in};
use crate::worktree::{Content, is_inside};

/// The files as they were when a note was saved.
struct PastFiles<'a> {
    checkout: &'a Checkout,
    commit: Commit,
    time: Timestamp,
    /// A note with a path is checked by that, which saves listing the whole commit.
    has_path: bool,
    listing: OnceCell<Vec<String>>,
}

impl Checkout {
    /// Returns `None` if git cannot tell what was there.
    pub(crate) fn tie_by_date(&self, note: &TiedNote) -> Result<Option<Tie>> {
        let Some(history) = self.history() else { return Ok(None) };
        let own = note.tie.as_ref().and_then(|tie| self.git.known(tie.commit.as_deref()?));
        let mut commit = match (own, self.index_at(history, note)) {
            (Some(id), _) => self.git.commit(id)?.0,
            (None, Some(index)) => history.at(index),
            (None, None) => return Ok(None),
        };
        let subject = note.path.as_deref().filter(|path| is_inside(path));
        let mut is_subject_gone = false;
        // The file may have been committed only after the note, or have been removed before it.
        if let Some(path) = subject
            && let Some(index) = history.index_of(commit.id)
            && self.git.entry(&commit, path)?.is_none()
        {
            let later = history.first_with(&self.git, path, index, history.last())?;
            is_subject_gone = later.is_none();
            let found = later.map_or_else(
                || history.first_with(&self.git, path, index, 0),
                |later| Ok(Some(later)),
            )?;
            is_subject_gone &= found.is_some();
            commit = history.at(found.unwrap_or(index));
        }
        let past = PastFiles {
            checkout: self,
            commit,
            time: note.at,
            has_path: subject.is_some(),
            listing: OnceCell::new(),
        };
        let mut files = Vec::new();
        for named in named_in(&past, subject, &note.text)?.0 {
            let blob = self.git.entry(&commit, &named.file.path)?.and_then(Entry::blob);
            files.push(TiedFile { blob: blob.map(|id| id.to_string()), ..named.file });
        }
        // That commit is older than the note, which may already know what has become of the other files.
        files.retain(|file| file.is_subject || !is_subject_gone);
        let tie = note.tie.clone().unwrap_or_default();
        Ok(Some(Tie { commit: Some(commit.id.to_string()), files: Some(files), ..tie }))
    }

    /// Ties a note whose path had nothing at it to the first commit that has something there.
    pub(crate) fn tie_to_later_file(&self, note: &TiedNote, tie: &Tie) -> Result<Option<Tie>> {
        let Some(path) = note.path.as_deref().filter(|path| is_inside(path)) else {
            return Ok(None);
        };
        let Some(history) = self.history() else { return Ok(None) };
        let start = match &tie.commit {
            Some(id) => self
                .git
                .known(id)
                .and_then(|id| history.index_of(id).or_else(|| history.fork_of(&self.git, id))),
            None => Some(0),
        };
        let first = start
            .map_or(Ok(None), |start| history.first_with(&self.git, path, start, history.last()))?;
        // If the note's own commit has the file, it was confirmed after the file's removal.
        let Some(first) = first.filter(|first| Some(*first) != start || tie.commit.is_none())
        else {
            return Ok(None);
        };
        let tie = Tie { commit: Some(history.at(first).id.to_string()), ..Tie::default() };
        let later = self.tie_by_date(&TiedNote { tie: Some(tie), ..note.clone() })?;
        Ok(later.map(|mut tie| {
            tie.files.iter_mut().for_each(|files| files.retain(|file| file.is_subject));
            tie
        }))
    }

    /// The reflog knows what was checked out here, which may have been older than the latest commit.
    fn index_at(&self, history: &History, note: &TiedNote) -> Option<usize> {
        let time = note.at.as_second();
        let checked_out =
            self.reflog().iter().rfind(|(since, _)| *since <= time).filter(|_| note.is_from_here);
        let checked_out = checked_out.and_then(|(_, id)| history.index_of(*id));
        checked_out
            .or_else(|| history.at_time(time))
            .or_else(|| (!history.is_cut(&self.git)).then_some(0))
    }
}

impl Files for PastFiles<'_> {
    /// A file that nobody has written since is as the note saw it, even if it was committed later.
    fn read(&self, path: &str) -> Result<Option<Content>> {
        let Self { checkout, commit, time, .. } = self;
        let modified = checkout
            .worktree
            .metadata(path)
            .and_then(|own| Timestamp::try_from(own.modified().ok()?).ok());
        if modified.is_some_and(|modified| modified <= *time) {
            return checkout.read(path);
        }
        let entry = checkout.git.entry(commit, path)?.filter(|entry| *entry != Entry::Submodule);
        entry.map(|entry| checkout.content_of(entry)).transpose()
    }

    fn spellings(&self, given: &str) -> Vec<String> {
        vec![path::normal(given)]
    }

    fn ending_with(&self, ending: &str) -> Result<Vec<String>> {
        if self.listing.get().is_none() && !self.has_path {
            let files = self.checkout.git.files(self.checkout.git.tree(&self.commit)?)?;
            self.listing.get_or_init(|| files.into_iter().map(|(path, _)| path).collect());
        }
        Ok(self
            .listing
            .get()
            .into_iter()
            .flatten()
            .filter(|path| ends_with(path, ending))
            .cloned()
            .collect())
    }
}
