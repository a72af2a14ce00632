//! Follows a file or a folder through renames, forwards or backwards in time.
//!
//! Git records no renames. A file has moved if, in the commit where it vanishes, a new file is much like it
//! and more like it than like any other that vanishes there.

use std::cmp::Reverse;

use anyhow::Result;
use gix::ObjectId;
use itertools::Itertools;
use lorekeep_types::path::{ancestors, file_name};

use crate::checkout::Checkout;
use crate::git::{Commit, Entry, Git};
use crate::history::{History, bisect};
use crate::lines::Signature;

/// This is git's own threshold. Files of the same name need less.
const MIN_SIMILARITY: f32 = 0.5;
const SAME_NAME_BONUS: f32 = 0.15;
/// Only this many candidates are read, those with the most similar paths.
const MAX_COMPARED: usize = 100;
const MAX_MOVES: usize = 32;
/// A file may be copied in one commit and removed in another, if they are this close.
const WINDOW: usize = 8;
const MAX_BRANCH_COMMITS: usize = 300;
/// A folder has moved to where most of this many of its files went.
const FOLDER_SAMPLES: usize = 5;

/// The names that a file has had, each with the first commit that has it so.
pub(crate) struct Trail {
    steps: Vec<(usize, String)>,
    /// From this commit on, it has none.
    pub(crate) removed_at: Option<usize>,
}

impl Trail {
    pub(crate) fn unmoved(path: &str, start: usize) -> Self {
        Self { steps: vec![(start, path.to_owned())], removed_at: None }
    }

    /// This and the next are for a trail that leads forwards.
    pub(crate) fn path_at(&self, index: usize) -> &str {
        let step = self.steps.iter().rfind(|(first, _)| *first <= index);
        &step.unwrap_or(&self.steps[0]).1
    }

    pub(crate) fn first_move(&self) -> Option<usize> {
        self.steps.get(1).map(|(index, _)| *index)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|(_, path)| path.as_str())
    }

    pub(crate) fn last_path(&self) -> &str {
        self.paths().last().unwrap_or_default()
    }
}

/// Follows a path that the commit `from` has, to the commit `to`.
pub(crate) fn follow(
    git: &Git,
    history: &History,
    path: &str,
    from: usize,
    to: usize,
) -> Result<Trail> {
    let mut trail = Trail::unmoved(path, from);
    while let Some((start, path)) =
        trail.steps.last().cloned().filter(|_| trail.removed_at.is_none())
    {
        let mut lookup = git.lookup(&path);
        if lookup.is_at(&history.at(to))? || trail.steps.len() > MAX_MOVES {
            break;
        }
        let (last, next) = bisect(start, to, |index| lookup.is_at(&history.at(index)))?;
        let step = match lookup.at(&history.at(start))? {
            Some(Entry::Folder(folder)) => {
                let end = |file: &str| {
                    let trail = follow(git, history, file, start, to)?;
                    Ok(trail.removed_at.is_none().then(|| trail.last_path().to_owned()))
                };
                new_folder(git, &path, folder, end)?.map(|path| (next, path))
            }
            _ => successor(git, history, &path, last, next)?,
        };
        match step {
            Some(step) => trail.steps.push(step),
            None => trail.removed_at = Some(next),
        }
    }
    Ok(trail)
}

/// Finds what a file that is in the commit `last` is called in its neighbour `next`, or soon after.
fn successor(
    git: &Git,
    history: &History,
    path: &str,
    last: usize,
    next: usize,
) -> Result<Option<(usize, String)>> {
    let (from, to, is_forwards) = (history.at(last), history.at(next), last < next);
    let in_the_commit =
        git.renames.get_or_find(&format!("{} {} {path}", from.id, to.id), || {
            let (found, later) =
                (renamed(git, path, &from, &to)?, if is_forwards { to } else { from });
            if found.is_some() || !later.is_merge || git.changes(&from, &to)?.added.is_empty() {
                return Ok(found);
            }
            let Some(new) = renamed_on_branch(git, path, &later, is_forwards)? else {
                return Ok(None);
            };
            Ok(git.entry(&to, &new)?.map(|_| new))
        })?;
    // Backwards, the search for a copy would be paid for every file that never moved.
    if in_the_commit.is_some() || !is_forwards {
        return Ok(in_the_commit.map(|new| (next, new)));
    }
    let end = (next + WINDOW).min(history.last());
    let (before, after) = (history.at(last.saturating_sub(WINDOW)), history.at(end));
    let question = format!("{} {} {} {path}", before.id, from.id, after.id);
    let copy =
        git.renames.get_or_find(&question, || copied(git, path, &from, (&before, &after)))?;
    Ok(copy.map(|new| (end, new)))
}

/// Looks for a file of the same name or content that was added within a window of commits.
fn copied(
    git: &Git,
    path: &str,
    last: &Commit,
    (before, after): (&Commit, &Commit),
) -> Result<Option<String>> {
    let Some(blob) = git.entry(last, path)?.and_then(Entry::blob) else { return Ok(None) };
    let changes = git.changes(before, after)?;
    let copies =
        changes.added.iter().filter(|(new, id)| *id == blob || file_name(new) == file_name(path));
    let removed = [&changes.removed[..], &[(path.to_owned(), blob)]].concat();
    matched(git, (path, blob), &copies.cloned().collect_vec(), &removed)
}

/// A branch that renames a file and then rewrites it shows the rename only in its own commits.
fn renamed_on_branch(
    git: &Git,
    path: &str,
    merge: &Commit,
    is_forwards: bool,
) -> Result<Option<String>> {
    let (mut lookup, mut branch) = (git.lookup(path), Vec::new());
    for commit in git.first_parents(git.commit(merge.id)?.1[1]).take(MAX_BRANCH_COMMITS) {
        branch.insert(0, commit);
        if lookup.is_at(&commit)? == is_forwards {
            let (from, to) =
                if is_forwards { (0, branch.len() - 1) } else { (branch.len() - 1, 0) };
            if branch.len() == 1 {
                break;
            }
            let trail = follow(git, &History::of(&branch), path, from, to)?;
            return Ok(trail.removed_at.is_none().then(|| trail.last_path().to_owned()));
        }
    }
    Ok(None)
}

fn renamed(git: &Git, path: &str, from: &Commit, to: &Commit) -> Result<Option<String>> {
    let Some(blob) = git.entry(from, path)?.and_then(Entry::blob) else { return Ok(None) };
    let changes = git.changes(from, to)?;
    matched(git, (path, blob), &changes.added, &changes.removed)
}

fn matched(
    git: &Git,
    old: (&str, ObjectId),
    added: &[(String, ObjectId)],
    removed: &[(String, ObjectId)],
) -> Result<Option<String>> {
    let best = |(path, blob): (&str, ObjectId), files: &[(String, ObjectId)]| -> Result<_> {
        let copies = files.iter().filter(|(_, id)| *id == blob);
        if let Some(copy) = copies.max_by_key(|(other, _)| path_affinity(path, other)) {
            return Ok(Some(copy.clone()));
        }
        let Some(content) = git.signature(blob)?.filter(|_| !files.is_empty()) else {
            return Ok(None);
        };
        Ok(likeliest(path, files, |(path, _)| path, |(_, id)| git.similarity(&content, *id))?
            .cloned())
    };
    let Some((new, blob)) = best(old, added)? else { return Ok(None) };
    Ok(best((&new, blob), removed)?.is_some_and(|(source, _)| source == old.0).then_some(new))
}

/// Picks the candidate that a file at `path` is most like, if any is enough like it.
pub(crate) fn likeliest<'a, T>(
    path: &str,
    candidates: impl IntoIterator<Item = &'a T>,
    path_of: impl Fn(&T) -> &str,
    similarity: impl Fn(&T) -> Result<Option<f32>>,
) -> Result<Option<&'a T>> {
    let nearest = candidates
        .into_iter()
        .sorted_by_cached_key(|other| Reverse(path_affinity(path, path_of(other))));
    let mut best = None::<(f32, _)>;
    for other in nearest.take(MAX_COMPARED) {
        let Some(share) = similarity(other)? else { continue };
        let score = share
            + if file_name(path_of(other)) == file_name(path) { SAME_NAME_BONUS } else { 0.0 };
        if score >= MIN_SIMILARITY && best.is_none_or(|(most, _)| score > most) {
            best = Some((score, other));
        }
        if best.is_some_and(|(most, _)| most >= 1.0) {
            break;
        }
    }
    Ok(best.map(|(_, other)| other))
}

/// Ranks paths by the components that they end with, then by their names, then by how they begin.
pub(crate) fn path_affinity(one: &str, other: &str) -> (usize, usize, usize) {
    let ending = one.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count();
    let name = if ending > 0 { 1.0 } else { strsim::jaro(file_name(one), file_name(other)) };
    let start = one.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
    (ending, (name * 5.0) as usize, start)
}

/// `end` says where one of the folder's files has gone.
fn new_folder(
    git: &Git,
    path: &str,
    folder: ObjectId,
    end: impl Fn(&str) -> Result<Option<String>>,
) -> Result<Option<String>> {
    let files = git.files(folder)?;
    let samples = files.iter().step_by(files.len().div_ceil(FOLDER_SAMPLES).max(1)).collect_vec();
    let mut folders = Vec::new();
    for (below, _) in &samples {
        // The file may have been renamed as well, so only its depth counts.
        let new = end(&format!("{path}/{below}"))?;
        folders.extend(
            new.and_then(|new| Some(ancestors(&new).nth(below.split('/').count())?.to_owned())),
        );
    }
    let most =
        folders.into_iter().counts().into_iter().find(|(_, count)| 2 * count > samples.len());
    Ok(most.map(|(folder, _)| folder).filter(|folder| folder != path))
}

impl Checkout {
    /// Continues a trail from HEAD to the working tree, where a move may not be committed yet. Returns
    /// `None` if the file is gone.
    pub(crate) fn present_path(&self, trail: &Trail) -> Result<Option<String>> {
        let path = trail.last_path();
        if self.read(path)?.is_some() {
            return Ok(Some(path.to_owned()));
        }
        match self.in_head(path)? {
            Some(Entry::Folder(folder)) => {
                new_folder(&self.git, path, folder, |file| self.moved_on_disk(file))
            }
            _ => self.moved_on_disk(path),
        }
    }

    /// Follows a path from the commit `from` to the working tree.
    pub(crate) fn path_since(
        &self,
        history: &History,
        path: &str,
        from: usize,
    ) -> Result<Option<String>> {
        self.present_path(&follow(&self.git, history, path, from, history.last())?)
    }

    fn moved_on_disk(&self, path: &str) -> Result<Option<String>> {
        let Some(old) = self.head.map_or(Ok(None), |head| self.git.content(&head, path))? else {
            return Ok(None);
        };
        let old = Signature::of(&old);
        self.new_file_like(path, |new| old.similarity(&Signature::of(new)))
    }

    /// Looks among the files that HEAD does not have.
    pub(crate) fn new_file_like(
        &self,
        path: &str,
        similarity: impl Fn(&[u8]) -> f32,
    ) -> Result<Option<String>> {
        let new = self.files()?.iter().filter(|file| file.is_new);
        let found = likeliest(
            path,
            new,
            |file| &file.path,
            |file| {
                Ok(self
                    .worktree
                    .read(&file.path)?
                    .and_then(|content| content.bytes().map(&similarity)))
            },
        )?;
        Ok(found.map(|file| file.path.clone()))
    }
}
