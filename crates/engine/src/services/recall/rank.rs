//! Stage 3 of a recall: puts what was retrieved in its final order. It has no access to the store.

use std::collections::HashMap;

use lorekeep_search::rank::{
    Ranked, add_reranker_scores, promote, put_current_first, put_successors_first,
};
use lorekeep_search::text::embedding_input;
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Health, Result};

use super::connected::Connected;
use super::plan::Plan;
use super::retrieve::Retrieved;
use crate::domain::pool::Pool;
use crate::domain::replacements::Replacement;

/// The cross-encoder reads this many of the best hits.
const MAX_RERANKED: usize = 20;
/// At most this many hits are moved up for each kind of connection.
const MAX_BROUGHT_UP: usize = 3;

pub(super) struct Ranking {
    /// These are the hits of the reply, best first. They index into the retrieved pool.
    pub(super) hits: Vec<Ranked>,
    pub(super) retrieved: Retrieved,
    /// This says why a deep recall could not use the cross-encoder.
    pub(super) reranker_fault: Option<Health>,
}

/// `rerank` returns the cross-encoder's logit for the query and each passage.
pub(super) fn rank(
    plan: &Plan<'_>,
    mut retrieved: Retrieved,
    rerank: impl FnOnce(&str, &[String]) -> Result<Vec<f32>, Health>,
) -> Ranking {
    let Retrieved { pool, scores, connected, keywords, .. } = &mut retrieved;
    let Recall { mode, depth, limit, .. } = *plan.request;
    let (question, chunks) = (plan.question(keywords), pool.candidates());
    scores.update(mode, &question, &chunks, &keywords.postings);
    let mut hits = std::mem::take(&mut scores.hits);

    let mut reranker_fault = None;
    if depth == Depth::Deep {
        let passage =
            |hit: &Ranked| embedding_input(&chunks[hit.index].memory.text, pool.span(hit.index));
        let passages: Vec<_> = hits.iter().take(MAX_RERANKED).map(passage).collect();
        match rerank(&plan.query.text, &passages) {
            Ok(logits) => add_reranker_scores(&mut hits, &logits),
            Err(health) => reranker_fault = Some(health),
        }
    }
    if mode == Mode::Hybrid {
        let is_settled = |one: usize, other: usize| {
            let (one, other) = (chunks[one].key, chunks[other].key);
            connected.settled.iter().any(|pair| [(one, other), (other, one)].contains(pair))
                || connected.replacements.iter().any(|found| (found.old, found.new) == (other, one))
        };
        put_current_first(&question, &mut hits, &chunks, is_settled);
        bring_up_connected(connected, pool, &mut hits, limit);
        let successions = successions(connected, pool, &hits);
        put_successors_first(&question, &mut hits, &chunks, &successions);
    }
    hits.truncate(limit);
    Ranking { hits, retrieved, reranker_fault }
}

/// Returns each pair of a memory and its successor of which both were ranked, as indexes into the pool.
fn successions(connected: &Connected, pool: &Pool, ranked: &[Ranked]) -> Vec<(usize, usize)> {
    let by_key: HashMap<_, _> =
        ranked.iter().map(|hit| (pool.record(hit.index).key, hit.index)).collect();
    let index = |key| by_key.get(&key).copied();
    let indexes = |found: &Replacement| index(found.old).zip(index(found.new));
    connected.replacements.iter().filter_map(indexes).collect()
}

/// Moves direct answers and a file's best notes up behind the best good hit, and the best from the
/// graph behind all the good hits that leave room for them.
fn bring_up_connected(connected: &mut Connected, pool: &Pool, ranked: &mut [Ranked], limit: usize) {
    let key = |hit: &Ranked| pool.record(hit.index).key;
    let good = |ranked: &[Ranked], chosen: &[usize]| {
        ranked
            .iter()
            .take(limit)
            .filter(|hit| !hit.confidence.is_weak() && !chosen.contains(&hit.index))
            .count()
    };
    // What is one edge away comes first, since no search by words would find it.
    let mut reached = Vec::new();
    for (position, hit) in ranked.iter().enumerate() {
        let Some(&(distance, _)) = connected.through_graph.get(&key(hit)) else { continue };
        if !hit.confidence.is_weak() && (position < limit || distance == 0) {
            connected.through_graph.remove(&key(hit));
        } else {
            reached.push((distance.abs_diff(1), position, hit.index));
        }
    }
    reached.sort_unstable();
    reached.truncate(MAX_BROUGHT_UP.min(limit.div_ceil(2)));
    let reached: Vec<_> = reached.into_iter().map(|(.., index)| index).collect();
    let position = good(ranked, &reached).min((limit - reached.len()).max(1));
    promote(ranked, &reached, position, "graph");

    let mut brought_up = reached;
    for (memories, reason) in [(&connected.of_files, "path"), (&connected.answers, "fact")] {
        let chosen = ranked.iter().filter(|hit| memories.contains(&key(hit)));
        let chosen: Vec<_> = chosen.take(MAX_BROUGHT_UP).map(|hit| hit.index).collect();
        promote(ranked, &chosen, good(ranked, &chosen).min(1), reason);
        brought_up.extend(chosen);
    }
    for hit in ranked.iter_mut().filter(|hit| brought_up.contains(&hit.index)) {
        hit.confidence.is_named = true;
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use lorekeep_search::keys::{ChunkKey, MemoryKey};
    use lorekeep_search::rank::{Corpus, weigh_terms};
    use lorekeep_search::text::{Query, chunks};
    use lorekeep_store::{ProjectKey, Record, StoredChunk};
    use lorekeep_types::{Memory, MemoryId, Text};

    use super::*;
    use crate::services::recall::keywords::Keywords;
    use crate::services::recall::scope::SearchScope;

    /// Each note matches the query less well than the one before it.
    const NOTES: [&str; 3] =
        ["Ferry timetable uploads", "The ferry has a cafe", "Lunch is at noon"];

    /// Ranks the notes at deep depth, and returns their positions in `NOTES`.
    fn ranked(
        connected: Connected,
        logits: Result<Vec<f32>, Health>,
    ) -> (Vec<usize>, Option<Health>) {
        let (mut records, mut stored, now) = (Vec::new(), Vec::new(), Timestamp::UNIX_EPOCH);
        for (row, note) in (0..).zip(NOTES) {
            let (key, text) = (MemoryKey(row), Text { content: note.into(), ..Text::default() });
            let chunk = chunks(&text).remove(0);
            stored.push(StoredChunk {
                key: ChunkKey(row),
                memory: key,
                span: chunk.span,
                terms: chunk.terms,
            });
            let memory = Memory::new(MemoryId::from_random(row as u64), text, now);
            records.push(Record {
                key,
                project: ProjectKey::GLOBAL,
                place: None,
                asserted_at: now,
                memory,
            });
        }
        let (query, corpus) = (Query::parse(NOTES[0]), Corpus { chunks: 100, length: 300 });
        let frequencies = query.terms().into_iter().map(|term| (term, 2)).collect();
        let (terms, pool) =
            (weigh_terms(&query.terms(), &frequencies, &corpus), Pool::of(records, stored));
        let keywords = Keywords { terms, corpus, ..Keywords::default() };
        let retrieved = Retrieved { pool, connected, keywords, ..Retrieved::default() };
        let request = &Recall { depth: Depth::Deep, limit: 10, ..Recall::default() };
        let (scope, embedded) = (SearchScope::default(), Err(Health::Off));
        let plan =
            Plan { request, scope, query, times: Default::default(), embedded, notes: Vec::new() };
        let ranking = rank(&plan, retrieved, |_, _| logits);
        (ranking.hits.iter().map(|hit| hit.index).collect(), ranking.reranker_fault)
    }

    #[test]
    fn the_reranker_reorders_hits_unless_it_fails() {
        let none = Connected::default;
        assert_eq!(ranked(none(), Ok(vec![0.0, 0.0, 1000.0])), (vec![2, 0, 1], None));
        assert_eq!(ranked(none(), Err(Health::Loading)), (vec![0, 1, 2], Some(Health::Loading)));
    }

    #[test]
    fn a_note_on_a_named_file_follows_the_best_hit() {
        let connected = Connected { of_files: vec![MemoryKey(2)], ..Connected::default() };
        assert_eq!(ranked(connected, Ok(Vec::new())).0, [0, 2, 1]);
    }

    #[test]
    fn a_successor_comes_before_what_it_supersedes() {
        let replacement = Replacement { old: MemoryKey(0), new: MemoryKey(1), is_certain: true };
        let connected = Connected { replacements: vec![replacement], ..Connected::default() };
        assert_eq!(ranked(connected, Ok(Vec::new())).0, [1, 0, 2]);
    }
}
