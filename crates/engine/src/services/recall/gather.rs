//! Chooses the chunks worth ranking: by keyword, by vector, by date, and beside the best.

use std::collections::{BTreeSet, HashMap, HashSet};

use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Posting, Times, best_by_keyword};
use lorekeep_store::{Candidates, Reader, StoredChunk};
use lorekeep_types::Result;

use super::keywords::{Keywords, wanted_from_each_index};
use super::plan::Plan;

/// Each index gives this many more within a period that the query names.
const FROM_A_PERIOD: usize = 30;
/// What happened in a period is often told a few days after it.
const DAYS_AFTER: i32 = 7;
/// A memory that is taken for its place or time, and not its text, gives only its first chunks.
const OPENING_CHUNKS: usize = 4;

/// `nearest_found` is what the plan has found by vector. The `known` chunks are not read again.
pub(super) fn matching(
    reader: &Reader<'_>,
    candidates: &Candidates<'_>,
    plan: &Plan<'_>,
    Keywords { postings, corpus, best, .. }: &Keywords,
    nearest_found: Option<Vec<ChunkKey>>,
    known: &HashSet<ChunkKey>,
) -> Result<Vec<StoredChunk>> {
    let nearest = |candidates: &Candidates<'_>, limit| {
        plan.embedded.as_ref().map_or(Ok(Vec::new()), |own| own.nearest(candidates, limit))
    };
    let wanted = wanted_from_each_index(plan.request);
    let mut keys = BTreeSet::from_iter(best.iter().copied());
    keys.extend(nearest_found.map_or_else(|| nearest(candidates, wanted), Ok)?);
    let mut chunks = Vec::new();
    let Times { periods, zone, is_all_of_the_query } = &plan.times;
    for period in periods {
        let is_near =
            |posting: &Posting| (0..=DAYS_AFTER).contains(&period.days_past(zone.day(posting.at)));
        keys.extend(best_by_keyword(postings, corpus, FROM_A_PERIOD, is_near));
        let (mut within, (since, until)) = (candidates.clone(), period.instants(zone));
        within.keep_between(since, until);
        // "What happened yesterday" has no word to match.
        let latest = within.latest(if *is_all_of_the_query { wanted } else { FROM_A_PERIOD })?;
        // In a period that has no memories, the search by vector would test every chunk.
        if !latest.is_empty() {
            keys.extend(nearest(&within, FROM_A_PERIOD)?);
            chunks.extend(openings(reader, latest)?);
        }
    }
    chunks.extend(candidates.chunks(keys.into_iter().filter(|key| !known.contains(key)))?);
    Ok(chunks)
}

pub(super) fn openings(reader: &Reader<'_>, memories: Vec<MemoryKey>) -> Result<Vec<StoredChunk>> {
    let (mut chunks, mut taken) = (reader.chunks_of(memories)?, HashMap::<MemoryKey, usize>::new());
    chunks.retain(|chunk| {
        *taken.entry(chunk.memory).and_modify(|count| *count += 1).or_insert(1) <= OPENING_CHUNKS
    });
    Ok(chunks)
}
