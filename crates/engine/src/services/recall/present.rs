//! Stage 4 of a recall: turns a ranking into hits, and says what the search may have missed.

use lorekeep_search::rank::{Ranked, focus};
use lorekeep_types::requests::Depth;
use lorekeep_types::{Health, Hit, Recalled};

use super::plan::Plan;
use super::rank::Ranking;
use super::retrieve::Retrieved;
use crate::domain::hits;

/// A score is a logit, so a hit this far behind the best is a fiftieth as likely to be the answer.
const MAX_SCORE_GAP: f32 = 4.0;
const MAX_NEAREST: usize = 3;

pub(super) fn present(plan: &Plan<'_>, ranking: Ranking) -> Recalled {
    let Ranking { hits, retrieved, reranker_fault } = ranking;
    let mut shown = Vec::from_iter(hits.iter().map(|ranked| hit(plan, &retrieved, ranked)));
    if plan.request.only_good {
        shown = good_hits(&hits, shown);
    }
    let (weaker, hits) = (hits.len() - shown.len(), shown);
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
    Recalled { hits, omitted: 0, weaker, keyword_only: plan.embedded.is_err(), notes }
}

/// Keeps the best hit, those that come close to it or that the query names, and what any of these
/// replaces. If none is good, it keeps the nearest few.
fn good_hits(ranked: &[Ranked], mut hits: Vec<Hit>) -> Vec<Hit> {
    if hits.iter().all(|hit| hit.weak) {
        hits.truncate(MAX_NEAREST);
        return hits;
    }
    let (least, mut kept) = (hits[0].score - MAX_SCORE_GAP, Vec::<Hit>::new());
    for (ranked, hit) in ranked.iter().zip(hits) {
        let follows = |shown: &Hit| hit.outdated_by.as_ref() == Some(&shown.id);
        let is_close = hit.score >= least || ranked.confidence.is_named || kept.iter().any(follows);
        if kept.is_empty() || (!hit.weak && is_close) {
            kept.push(hit);
        }
    }
    kept
}

fn hit(plan: &Plan<'_>, retrieved: &Retrieved, ranked: &Ranked) -> Hit {
    let Retrieved { pool, connected, marks, keywords, lacks_phrases, .. } = retrieved;
    let record = pool.record(ranked.index);
    let hit = hits::with_excerpt(record, pool.span(ranked.index), plan.scope.now);
    Hit {
        score: ranked.score,
        user: hits::other_user(&record.memory, plan.scope.user.as_deref()),
        weak: ranked.confidence.is_weak() || *lacks_phrases,
        margin: ranked.confidence.margin,
        seen: plan.scope.conversation.has(&record.memory),
        via: connected.through_graph.get(&record.key).map(|(_, via)| via.clone()),
        signals: if plan.request.explain { ranked.explain() } else { Vec::new() },
        focus: if plan.request.budget.is_some() { focus(&hit.excerpt, &keywords.terms) } else { 0 },
        ..marks.apply(record.key, hit)
    }
}

fn memories_are(count: u64) -> Option<String> {
    match count {
        0 => None,
        1 => Some("1 memory is".to_owned()),
        _ => Some(format!("{count} memories are")),
    }
}
