//! Orders candidate chunks by a small linear model over named signals.

use std::collections::HashSet;

use super::bm25::{Posting, WeightedTerm};
use super::candidate::{Candidate, Measured};
use super::comparison::Field;
use super::confidence;
use super::context::Surroundings;
use super::question::Question;
use super::ranked::Ranked;
use super::signal::{NAMES, WEIGHTS};

/// The most that a pin and importance can add: enough to settle a near tie, and no more.
const STANDING: f32 = 0.05;
/// The best chunk of each memory, best first. `measured` has an entry for each of `chunks`.
pub fn rank(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
    postings: &[(WeightedTerm, Vec<Posting>)],
) -> Vec<Ranked> {
    let field = Field::new(question, chunks, measured, Surroundings::new(postings));
    let mut ranked: Vec<_> =
        (0..chunks.len()).map(|index| unscored(question, chunks, measured, index)).collect();
    // An answer is as good a match as the question that it follows.
    let are_weak: Vec<_> = ranked.iter().map(|hit| hit.weak).collect();
    ranked.iter_mut().for_each(|hit| {
        hit.weak &= field.question_before(hit.index).all(|asking| are_weak[asking])
    });
    // As far as the model cannot read the query, it is ranked as if there were no model.
    let legibility = question.legibility();
    let parts =
        [(true, legibility, &WEIGHTS.with_model), (false, 1.0 - legibility, &WEIGHTS.by_keyword)];
    let mut totals = vec![[(0.0, 0.0); NAMES.len()]; chunks.len()];
    for (use_model, share, weights) in parts.into_iter().filter(|(_, share, _)| *share > 0.0) {
        for (totals, values) in totals.iter_mut().zip(field.signals(use_model)) {
            for ((total, value), weight) in totals.iter_mut().zip(values.0).zip(weights.0) {
                *total = (total.0 + share * value, total.1 + share * value * weight);
            }
        }
    }
    for ((hit, totals), chunk) in ranked.iter_mut().zip(totals).zip(chunks) {
        NAMES.iter().zip(totals).for_each(|(name, (value, points))| hit.add(name, value, points));
        let standing = f32::from(chunk.memory.pinned) / 2.0 + chunk.memory.importance as f32 - 0.5;
        hit.add("standing", standing, STANDING * standing);
    }
    best_of_each_memory(ranked, chunks)
}

/// By the cosine of whole vectors and nothing else, as a plain vector store would.
pub fn rank_by_vector(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
) -> Vec<Ranked> {
    let scored = measured.iter().enumerate().filter_map(|(index, chunk)| {
        let (mut hit, cosine) = (unscored(question, chunks, measured, index), chunk.cosine?);
        hit.add("cosine", cosine, cosine);
        Some(hit)
    });
    best_of_each_memory(scored.collect(), chunks)
}

fn unscored(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
    index: usize,
) -> Ranked {
    Ranked {
        index,
        score: 0.0,
        weak: confidence::is_weak(question, &chunks[index], &measured[index]),
        outdated_by: None,
        shares: Vec::new(),
    }
}

fn best_of_each_memory(mut ranked: Vec<Ranked>, chunks: &[Candidate<'_>]) -> Vec<Ranked> {
    let order = |hit: &Ranked| (chunks[hit.index].asserted_at, chunks[hit.index].key);
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| order(b).cmp(&order(a))));
    let mut seen = HashSet::new();
    ranked.retain(|hit| seen.insert(chunks[hit.index].key));
    ranked
}
