//! The commits that lead to HEAD by first parents, and the searches over them.
//!
//! A search reads about the logarithm of their number, so nothing else has to be indexed. Listing them is
//! the slow part, so the list is kept in a file and extended as HEAD moves.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use gix::ObjectId;
use gix::hashtable::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::git::{Commit, Entry, Git};

/// Older commits are treated like those that a shallow clone lacks.
const MAX_COMMITS: usize = 50_000;
/// At most this many commits beside the first parents are read for one question.
const MAX_SIDE_COMMITS: usize = 2000;
/// The clocks of two machines may differ by this many seconds.
const CLOCK_SKEW: i64 = 24 * 3600;
/// This many commits after a start are looked at one by one, before the steps grow.
const NEAR_COMMITS: usize = 8;

/// After its id, a commit's record has its time and a byte that says whether it is a merge.
const BYTES_AFTER_ID: usize = 9;
/// Up to this many commits are looked for by a scan, which is quicker than building a table.
const MAX_SCANS: usize = 50;

/// A commit is known by its index, and the oldest has 0.
///
/// The commits stay as the records of the file, since a hook reads a dozen and cannot wait for all to be decoded.
pub(crate) struct History {
    records: Vec<u8>,
    id_bytes: usize,
    scans: Cell<usize>,
    indexes: OnceCell<HashMap<ObjectId, usize>>,
}

impl History {
    /// The history ends with `head`, so it is never empty.
    pub(crate) fn load(git: &Git, head: Commit, cache: &Path) -> Self {
        let id_bytes = head.id.as_bytes().len();
        let mut known = Self::new(read_cache(cache).unwrap_or_default(), id_bytes);
        // A shallow clone may have been deepened since.
        if (1..MAX_COMMITS).contains(&known.len())
            && git.first_parents(known.at(0).id).take(2).count() != 1
        {
            known.records.clear();
        }
        let (mut newer, mut kept) = (Vec::new(), 0);
        for commit in [head].into_iter().chain(git.first_parents(head.id).skip(1)).take(MAX_COMMITS)
        {
            if let Some(index) = known.index_of(commit.id) {
                kept = index + 1;
                break;
            }
            newer.push(commit);
        }
        let (size, mut records) = (known.record_bytes(), known.records);
        records.truncate(kept * size);
        records.extend(newer.iter().rev().flat_map(record));
        records.drain(..records.len().saturating_sub(MAX_COMMITS * size));
        if !newer.is_empty()
            && let Err(error) = write_cache(&records, cache)
        {
            tracing::debug!(%error, "cannot keep the list of commits");
        }
        Self::new(records, id_bytes)
    }

    /// Takes one or more commits, oldest first.
    pub(crate) fn of(commits: &[Commit]) -> Self {
        Self::new(commits.iter().flat_map(record).collect(), commits[0].id.as_bytes().len())
    }

    fn new(records: Vec<u8>, id_bytes: usize) -> Self {
        Self { records, id_bytes, scans: Cell::new(0), indexes: OnceCell::new() }
    }

    fn record_bytes(&self) -> usize {
        self.id_bytes + BYTES_AFTER_ID
    }

    fn len(&self) -> usize {
        self.records.len() / self.record_bytes()
    }

    pub(crate) fn last(&self) -> usize {
        self.len() - 1
    }

    pub(crate) fn at(&self, index: usize) -> Commit {
        let (id, rest) = self.records[index * self.record_bytes()..].split_at(self.id_bytes);
        let time = i64::from_le_bytes(std::array::from_fn(|byte| rest[byte]));
        Commit { id: ObjectId::from_bytes_or_panic(id), time, is_merge: rest[8] == 1 }
    }

    pub(crate) fn index_of(&self, id: ObjectId) -> Option<usize> {
        if self.scans.replace(self.scans.get() + 1) < MAX_SCANS {
            return self.records.chunks_exact(self.record_bytes()).rposition(|record| {
                record[0] == id.first_byte() && record.starts_with(id.as_bytes())
            });
        }
        let ids = || (0..self.len()).map(|index| (self.at(index).id, index)).collect();
        self.indexes.get_or_init(ids).get(&id).copied()
    }

    /// Returns the last commit that was made by then.
    pub(crate) fn at_time(&self, seconds: i64) -> Option<usize> {
        (0..self.len()).rposition(|index| self.at(index).time <= seconds)
    }

    /// Whether the oldest commit has parents that are out of reach.
    pub(crate) fn is_cut(&self, git: &Git) -> bool {
        git.commit(self.at(0).id).is_ok_and(|(_, parents)| !parents.is_empty())
    }

    /// Returns the commit at which another line of commits left this one.
    pub(crate) fn fork_of(&self, git: &Git, id: ObjectId) -> Option<usize> {
        git.first_parents(id).take(MAX_SIDE_COMMITS).find_map(|commit| self.index_of(commit.id))
    }

    /// Returns the commit itself, or the merge that brought it in.
    pub(crate) fn landing_of(&self, git: &Git, id: ObjectId) -> Option<usize> {
        if let Some(index) = self.index_of(id) {
            return Some(index);
        }
        let earliest = git.commit(id).ok()?.0.time - CLOCK_SKEW;
        let later = (self.fork_of(git, id).unwrap_or(0) + 1..self.len())
            .map(|index| (index, self.at(index)));
        let mut visited = HashSet::new();
        for (index, merge) in later.filter(|(_, commit)| commit.is_merge && commit.time >= earliest)
        {
            let mut queue = git.commit(merge.id).ok()?.1;
            while let Some(next) = queue.pop().filter(|_| visited.len() < MAX_SIDE_COMMITS) {
                if next == id {
                    return Some(index);
                }
                if self.index_of(next).is_none()
                    && visited.insert(next)
                    && let Ok((commit, parents)) = git.commit(next)
                    && commit.time >= earliest
                {
                    queue.extend(parents);
                }
            }
            if visited.len() >= MAX_SIDE_COMMITS {
                break;
            }
        }
        None
    }

    /// Looks from one commit towards another for the first that has the path.
    pub(crate) fn first_with(
        &self,
        git: &Git,
        path: &str,
        from: usize,
        to: usize,
    ) -> Result<Option<usize>> {
        let mut lookup = git.lookup(path);
        first_where(from, to, |index| lookup.is_at(&self.at(index)))
    }

    /// Lists the first few versions that a file has from one commit towards another, each with where it is
    /// first met.
    pub(crate) fn versions(
        &self,
        git: &Git,
        path: &str,
        (mut from, to): (usize, usize),
        limit: usize,
    ) -> Result<Vec<(usize, Entry)>> {
        let (mut lookup, mut versions) = (git.lookup(path), Vec::<(usize, Entry)>::new());
        while versions.len() < limit {
            let last = versions.last().map(|(_, entry)| *entry);
            let is_another = |index| Ok(lookup.at(&self.at(index))? != last);
            let Some(index) = first_where(from, to, is_another)? else { break };
            let Some(entry) = lookup.at(&self.at(index))? else { break };
            versions.push((index, entry));
            from = index;
        }
        Ok(versions)
    }
}

/// Looks from one index towards another. The steps grow, so what holds only briefly can be missed.
fn first_where(
    from: usize,
    to: usize,
    mut holds: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    let (span, mut before) = (from.abs_diff(to), None);
    let next = |step: &usize| {
        (*step < span).then(|| span.min(step + if *step < NEAR_COMMITS { 1 } else { step / 2 }))
    };
    for step in std::iter::successors(Some(0), next) {
        let index = if from < to { from + step } else { from - step };
        if holds(index)? {
            return Ok(Some(bisect(index, before.unwrap_or(index), holds)?.0));
        }
        before = Some(index);
    }
    Ok(None)
}

/// `holds` is true at `yes` and false at `no`, which may come in either order. Returns two neighbours
/// between them of which that is so too.
pub(crate) fn bisect(
    mut yes: usize,
    mut no: usize,
    mut holds: impl FnMut(usize) -> Result<bool>,
) -> Result<(usize, usize)> {
    while yes.abs_diff(no) > 1 {
        // The roundest index between them is one that other searches have read too.
        let (low, high) = (yes.min(no), yes.max(no) - 1);
        let middle = high >> (low ^ high).ilog2() << (low ^ high).ilog2();
        *(if holds(middle)? { &mut yes } else { &mut no }) = middle;
    }
    Ok((yes, no))
}

fn record(commit: &Commit) -> impl Iterator<Item = u8> {
    let id = commit.id.as_bytes().iter().copied();
    id.chain(commit.time.to_le_bytes()).chain([u8::from(commit.is_merge)])
}

/// The file has the records, and then their checksum.
fn read_cache(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(file).ok()?;
    let checksum = u64::from_le_bytes(*bytes.last_chunk()?);
    bytes.truncate(bytes.len() - size_of_val(&checksum));
    (checksum == xxh3_64(&bytes)).then_some(bytes)
}

fn write_cache(records: &[u8], file: &Path) -> Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().context("it has no folder")?)?;
    draft.write_all(records)?;
    draft.write_all(&xxh3_64(records).to_le_bytes())?;
    Ok(draft.persist(file).map(drop)?)
}
