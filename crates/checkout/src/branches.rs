//! Tells whether the branch that a note comes from is merged into this checkout.
//!
//! A squash or a rebase leaves no link to the branch, and its commits may be deleted or never fetched. So a
//! tie keeps the hashes of a few lines that the branch added, and it is merged once most of them arrive.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use gix::ObjectId;
use itertools::Itertools;
use lorekeep_types::{BranchWork, LineSample, Tie, TiedFile};

use crate::checkout::Checkout;
use crate::git::Commit;
use crate::history::History;
use crate::lines::{line_hash, lines, only_in};
use crate::moves::likeliest;
use crate::worktree::Content;

/// These are main branches, besides the one that `origin/HEAD` names.
const MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
const SAMPLED_FILES: usize = 4;
const SAMPLED_LINES: usize = 4;
/// Lines that a merge brought and a later commit rewrote are looked for in this many versions of a file.
const MAX_VERSIONS: usize = 4;
const MAX_BRANCH_COMMITS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Merge {
    /// The note is from a main branch, or from the one that is checked out.
    Needless,
    Done,
    Pending,
    /// This clone lacks the commit that the branch began at.
    Unknown,
}

impl Checkout {
    /// Describes the checked-out branch, unless it is a main one. What is uncommitted in `files` counts too.
    pub(crate) fn branch_work(&self, files: &[TiedFile]) -> Result<Option<BranchWork>> {
        let (Some(head), Some(branch)) = (self.head, &self.branch) else { return Ok(None) };
        let default = self.git.repo.try_find_reference("refs/remotes/origin/HEAD")?;
        let default = default.and_then(|own| Some(own.target().try_name()?.shorten().to_string()));
        let default = default.as_deref().and_then(|name| name.strip_prefix("origin/"));
        let names = || default.into_iter().chain(MAIN_BRANCHES).unique();
        let tips = names().flat_map(|name| self.tips(name)).collect_vec();
        if tips.is_empty() || names().contains(&branch.as_str()) {
            return Ok(None);
        }
        let Some(fork) = self.git.repo.merge_bases_many(head.id, &tips)?.first().copied() else {
            return Ok(None);
        };
        let uncommitted =
            files.iter().filter(|file| file.is_uncommitted).map(|file| file.path.as_str());
        let samples =
            self.samples(&self.git.commit(fork.detach())?.0, &head, &uncommitted.collect_vec())?;
        Ok(Some(BranchWork { fork: fork.to_string(), samples }))
    }

    fn tips(&self, branch: &str) -> Vec<ObjectId> {
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        names.iter().filter_map(|name| self.git.tip(name)).collect()
    }

    /// The longest lines are taken, as the least likely to be written twice.
    fn samples(
        &self,
        fork: &Commit,
        tip: &Commit,
        uncommitted: &[&str],
    ) -> Result<Vec<LineSample>> {
        let changes = self.git.changes(fork, tip)?;
        let committed = [&changes.added, &changes.modified, &changes.removed].into_iter().flatten();
        let paths = uncommitted.iter().copied().chain(committed.map(|(path, _)| path.as_str()));
        let mut samples = Vec::new();
        for path in paths.unique().take(SAMPLED_FILES) {
            let before = self.git.content(fork, path)?.unwrap_or_default();
            let on_disk = if uncommitted.contains(&path) { self.read(path)? } else { None };
            let after = match on_disk {
                Some(Content::File(bytes)) => bytes,
                _ => self.git.content(tip, path)?.unwrap_or_default(),
            };
            let longest = |text: &[u8], other: &[u8]| {
                let others: HashSet<_> = lines(other).map(line_hash).collect();
                let own =
                    only_in(text, other).into_iter().sorted_by_key(|line| Reverse(line.len()));
                own.map(line_hash)
                    .filter(|hash| !others.contains(hash))
                    .unique()
                    .take(SAMPLED_LINES)
                    .collect_vec()
            };
            let added = longest(&after, &before);
            let is_removal = added.is_empty();
            let hashes = if is_removal { longest(&before, &after) } else { added };
            samples.extend((!hashes.is_empty()).then(|| LineSample {
                path: path.to_owned(),
                hashes,
                is_removal,
            }));
        }
        Ok(samples)
    }

    /// `saved_at` is in seconds since 1970.
    pub(crate) fn merge_of(&self, tie: &Tie, saved_at: i64) -> Result<Merge> {
        let (Some(work), Some(branch)) = (&tie.work, &tie.branch) else {
            return Ok(Merge::Needless);
        };
        if tie.branch == self.branch {
            return Ok(Merge::Needless);
        }
        // The files are the quickest to ask, and the only ones that a shallow clone can.
        if self.has_arrived(&work.samples, None)? {
            return Ok(Merge::Done);
        }
        let Some((history, fork)) = self.history().zip(self.git.known(&work.fork)) else {
            return Ok(Merge::Unknown);
        };
        let has_landed = |id| history.landing_of(&self.git, id).is_some();
        let commit = tie.commit.as_deref().and_then(|id| self.git.known(id));
        let since = history.at_time(saved_at).filter(|index| *index < history.last());
        let since = Some((history, since.max(history.fork_of(&self.git, fork)).unwrap_or(0)));
        if commit.is_some_and(|id| id != fork && has_landed(id))
            || self.has_arrived(&work.samples, since)?
        {
            return Ok(Merge::Done);
        }
        // The branch may have gone on since the note, or have had no commit until then.
        let mut has_work = commit != Some(fork) || !work.samples.is_empty();
        for tip in self.tips(branch).into_iter().filter(|tip| Some(*tip) != commit) {
            let later = self
                .git
                .first_parents(tip)
                .take(MAX_BRANCH_COMMITS)
                .take_while(|own| Some(own.id) != commit);
            if has_landed(tip)
                || commit == Some(fork) && later.last().is_some_and(|next| has_landed(next.id))
            {
                return Ok(Merge::Done);
            }
            if let Some(fork) = history.fork_of(&self.git, tip) {
                let samples = self.samples(&history.at(fork), &self.git.commit(tip)?.0, &[])?;
                if self.has_arrived(&samples, Some((history, fork)))? {
                    return Ok(Merge::Done);
                }
            }
            has_work = true;
        }
        Ok(if has_work { Merge::Pending } else { Merge::Needless })
    }

    /// Whether most of the sampled lines are in the working tree, or were in a commit `since` that one.
    fn has_arrived(
        &self,
        samples: &[LineSample],
        since: Option<(&History, usize)>,
    ) -> Result<bool> {
        let (mut arrived, mut total) = (0, 0);
        for LineSample { path, hashes, is_removal } in samples.iter().take(SAMPLED_FILES) {
            let count = |content: Option<Content>| {
                let bytes = content.as_ref().and_then(Content::bytes).unwrap_or_default();
                let present: HashSet<_> = lines(bytes).map(line_hash).collect();
                hashes.iter().filter(|hash| present.contains(hash) != *is_removal).count()
            };
            let mut most = count(self.read(path)?);
            if let Some((history, start)) = since.filter(|_| most < hashes.len() && !is_removal) {
                let versions =
                    history.versions(&self.git, path, (start, history.last()), 1 + MAX_VERSIONS)?;
                for (_, entry) in &versions {
                    most = most.max(count(Some(self.content_of(*entry)?)));
                }
                if versions.is_empty() && self.has_arrived_renamed(history, start, path, hashes)? {
                    most = hashes.len();
                }
            }
            (arrived, total) = (arrived + most, total + hashes.len());
        }
        Ok(2 * arrived > total)
    }

    /// A branch may rename a file that it added, so the lines are looked for in other new files too.
    fn has_arrived_renamed(
        &self,
        history: &History,
        start: usize,
        path: &str,
        hashes: &[u32],
    ) -> Result<bool> {
        let (from, to) = (history.at(start), history.at(history.last()));
        let found = self.git.renames.get_or_find(
            &format!("{} {} {path} {hashes:?}", from.id, to.id),
            || {
                let has_all = |(_, blob): &(String, ObjectId)| {
                    let present: HashSet<_> =
                        lines(&self.git.blob(*blob)?.unwrap_or_default()).map(line_hash).collect();
                    Ok(hashes.iter().all(|hash| present.contains(hash)).then_some(1.0))
                };
                let changes = self.git.changes(&from, &to)?;
                Ok(likeliest(path, &changes.added, |(new, _)| new, has_all)?
                    .map(|(new, _)| new.clone()))
            },
        )?;
        Ok(found.is_some())
    }
}
