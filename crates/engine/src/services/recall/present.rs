//! Stage 4 of a recall: turns a ranking into hits, and says what the search may have missed.

use lorekeep_search::rank::{Ranked, focus};
use lorekeep_types::requests::Depth;
use lorekeep_types::{Health, Hit, Recalled};

use super::plan::Plan;
use super::rank::Ranking;
use super::retrieve::Retrieved;
use crate::domain::hits;

pub(super) fn present(plan: &Plan<'_>, ranking: Ranking) -> Recalled {
    let Ranking { hits, retrieved, reranker_fault } = ranking;
    let hits = hits.iter().map(|ranked| hit(plan, &retrieved, ranked)).collect();
    let mut notes = retrieved.notes;
    notes.extend(match &plan.embedded {
        Ok(_) => memories_are(retrieved.unembedded).map(|are| {
            format!("{are} still being embedded, and can be found only by keyword for now.")
        }),
        Err(_) if plan.request.depth == Depth::Quick => None,
        Err(Health::Off) => Some("Keyword search only: embeddings are off.".to_owned()),
        Err(health) => {
            Some(format!("Keyword search only for now: the embedding model is {health}."))
        }
    });
    if let Some(are) = memories_are(retrieved.unindexed) {
        notes.push(format!("{are} still being indexed, and may not be found for now."));
    }
    if let Some(health) = reranker_fault {
        notes.push(format!("Searched at standard depth: the reranking model is {health}."));
    }
    Recalled { hits, omitted: 0, keyword_only: plan.embedded.is_err(), notes }
}

fn hit(plan: &Plan<'_>, retrieved: &Retrieved, ranked: &Ranked) -> Hit {
    let Retrieved { pool, connected, successors, terms, lacks_phrases, .. } = retrieved;
    let record = pool.record(ranked.index);
    let hit = hits::with_excerpt(record, pool.span(ranked.index), plan.scope.now);
    let successor = successors.get(&record.key);
    let newer = ranked.outdated_by.map(|index| &pool.record(index).memory.id);
    Hit {
        score: ranked.score,
        weak: ranked.weak || *lacks_phrases,
        via: connected.through_graph.get(&record.key).map(|(_, via)| via.clone()),
        outdated_by: successor.or(newer).cloned(),
        superseded: successor.is_some(),
        signals: if plan.request.explain { ranked.explain() } else { Vec::new() },
        focus: if plan.request.budget.is_some() { focus(&hit.excerpt, terms) } else { 0 },
        ..hit
    }
}

fn memories_are(count: u64) -> Option<String> {
    match count {
        0 => None,
        1 => Some("1 memory is".to_owned()),
        _ => Some(format!("{count} memories are")),
    }
}
