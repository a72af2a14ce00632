//! Follows a target from the first commit that has its file, to say what happened to it and when.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use anyhow::Result;
use gix::ObjectId;
use jiff::Timestamp;
use lorekeep_types::{CodeCheck, CodeState, Fingerprint};

use crate::git::Entry;
use crate::history::{History, bisect};
use crate::moves::{Trail, follow, path_affinity};
use crate::symbols::{can_define, definition};
use crate::target::{MAX_VERSIONS, Target};
use crate::worktree::Content;

/// A symbol that a commit took out of a file is looked for in this many others of that commit.
const MAX_DESTINATIONS: usize = 200;

pub(crate) struct Timeline<'a> {
    target: Target<'a>,
    history: &'a History,
    first: usize,
    trail: Trail,
    /// Each blob is read once. It has no version if it lacks the symbol.
    versions: HashMap<ObjectId, Option<Fingerprint>>,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(target: Target<'a>, history: &'a History, first: usize) -> Result<Self> {
        let (checkout, path) = (target.checkout, &target.file.path);
        let trail = match checkout.read(path)? {
            Some(_) => Trail::unmoved(path, first),
            None => follow(&checkout.git, history, path, first, history.last())?,
        };
        Ok(Self { target, history, first, trail, versions: HashMap::new() })
    }

    /// Returns `None` if the note saw an edit that has not reached this checkout.
    pub(crate) fn finding(mut self) -> Result<Option<CodeCheck>> {
        let (target, checkout) = (self.target, self.target.checkout);
        let path = checkout
            .present_path(&self.trail)?
            .unwrap_or_else(|| self.trail.last_path().to_owned());
        let content = checkout.read(&path)?;
        let on_disk = content.as_ref().and_then(|content| target.version_in(content));
        let is_unedited =
            content.is_some() && path == target.file.path && on_disk == self.version(self.first)?;
        if is_unedited && self.starts_before_the_edit() {
            // The edit may have been committed and then reverted.
            let first = target.first_as_tied(self.history, (self.first, self.history.last()))?;
            let Some(first) = first else { return Ok(None) };
            self.first = first;
        }
        let mut check = target.compared_with(&path)?;
        let index = match (target.symbol.filter(|_| on_disk.is_none()), check.state) {
            (Some(symbol), _) => {
                let removal = self.removal()?;
                if let Some(new) = self.new_file_of(&symbol.name, &path, removal)? {
                    check = target.compared_with(&new)?;
                }
                removal
            }
            (_, CodeState::Moved) => self.trail.first_move(),
            (_, CodeState::Gone) => self.trail.removed_at,
            _ => self.first_change()?,
        };
        let since =
            index.and_then(|index| Timestamp::from_second(self.history.at(index).time).ok());
        let is_uncommitted = index.is_none()
            && (check.state != CodeState::Changed
                || on_disk != self.version(self.history.last())?);
        Ok(Some(CodeCheck { since, is_uncommitted, ..check }))
    }

    fn starts_before_the_edit(&self) -> bool {
        let Target { tie, file, .. } = self.target;
        file.is_uncommitted && tie.commit == Some(self.history.at(self.first).id.to_string())
    }

    fn version(&mut self, index: usize) -> Result<Option<Fingerprint>> {
        let checkout = self.target.checkout;
        let entry = checkout.git.entry(&self.history.at(index), self.trail.path_at(index))?;
        let Some(blob) = entry.and_then(Entry::blob) else { return Ok(None) };
        Ok(match self.versions.entry(blob) {
            Occupied(known) => known.get().clone(),
            Vacant(free) => free
                .insert(self.target.version_in(&checkout.content_of(Entry::File(blob))?))
                .clone(),
        })
    }

    /// The file may be committed as the note saw it only after the first commit, so both versions pass.
    fn first_change(&mut self) -> Result<Option<usize>> {
        let (first, last, tied) =
            (self.first, self.history.last(), self.target.tied_version().cloned());
        let (at_first, at_last) = (self.version(first)?, self.version(last)?);
        if at_last == tied || at_last == at_first {
            return Ok((at_last != tied && !self.starts_before_the_edit()).then_some(first));
        }
        let is_as_before = |index| self.version(index).map(|own| own == at_first || own == tied);
        Ok(Some(bisect(first, last, is_as_before)?.1))
    }

    /// Finds the commit that took the symbol out of its file, or removed that.
    fn removal(&mut self) -> Result<Option<usize>> {
        let (history, Target { checkout, file, .. }) = (self.history, self.target);
        if self.version(history.last())?.is_some() {
            return Ok(None);
        }
        for (index, _) in history.versions(
            &checkout.git,
            &file.path,
            (self.first, history.last()),
            MAX_VERSIONS,
        )? {
            if self.version(index)?.is_some() {
                return Ok(Some(
                    bisect(index, history.last(), |index| Ok(self.version(index)?.is_some()))?.1,
                ));
            }
        }
        Ok(None)
    }

    /// Finds the file that gained the symbol when `path` lost it: in that commit, or else on disk.
    fn new_file_of(
        &self,
        symbol: &str,
        path: &str,
        removal: Option<usize>,
    ) -> Result<Option<String>> {
        let (checkout, history) = (self.target.checkout, self.history);
        let defines = |source: Option<&[u8]>| {
            source.is_some_and(|source| definition(source, symbol).is_some())
        };
        let had_it = |index: usize, path: &str| -> Result<_> {
            Ok(defines(checkout.git.content(&history.at(index), path)?.as_deref()))
        };
        let Some(index) = removal else {
            let Some((_, new)) = checkout.defining_files(&[symbol], path)?.pop() else {
                return Ok(None);
            };
            let has_it = defines(checkout.read(&new)?.as_ref().and_then(Content::bytes));
            return Ok((has_it && !had_it(history.last(), &new)?).then_some(new));
        };
        let changes = checkout.git.changes(&history.at(index - 1), &history.at(index))?;
        let mut files =
            Vec::from_iter(changes.added.iter().chain(&changes.modified).map(|(new, _)| new));
        files.retain(|new| can_define(new));
        files.sort_by_cached_key(|new| Reverse(path_affinity(path, new)));
        for new in files.into_iter().take(MAX_DESTINATIONS) {
            if had_it(index, new)?
                && !had_it(index - 1, new)?
                && let Some(now) = checkout.path_since(self.history, new, index)?
            {
                return Ok(
                    defines(checkout.read(&now)?.as_ref().and_then(Content::bytes)).then_some(now)
                );
            }
        }
        Ok(None)
    }
}
