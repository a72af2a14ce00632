//! Scores each candidate as a weighted sum of its signals, and orders them.

use std::collections::HashSet;

use super::bm25::{Posting, WeightedTerm};
use super::candidate::{Candidate, Measured};
use super::comparison::Comparison;
use super::confidence::Confidence;
use super::context::Context;
use super::question::Question;
use super::ranked::Ranked;
use super::signals::{self, NAMES};
use super::weights::WEIGHTS;

/// A pin and importance add enough to settle a near tie, and no more.
const MAX_IMPORTANCE_POINTS: f32 = 0.05;

/// Returns the best chunk of each memory, best first. `measured` has an entry for each of `chunks`.
pub fn rank(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
    postings: &[(WeightedTerm, Vec<Posting>)],
) -> Vec<Ranked> {
    let context = Context::new(question, chunks, postings);
    let confidence = |index: usize| Confidence::of(question, &chunks[index], &measured[index]);
    // As far as the model cannot read the query, it is ranked as if there were no model.
    let legibility = question.legibility();
    let parts =
        [(true, legibility, &WEIGHTS.with_model), (false, 1.0 - legibility, &WEIGHTS.by_keyword)];
    let mut totals = vec![[(0.0, 0.0); NAMES.len()]; chunks.len()];
    for (use_model, share, weights) in parts.into_iter().filter(|(_, share, _)| *share > 0.0) {
        let comparison = Comparison::new(&context, measured, use_model);
        for (totals, values) in totals.iter_mut().zip(signals::values(&comparison)) {
            for ((total, value), weight) in totals.iter_mut().zip(values).zip(weights) {
                *total = (total.0 + share * value, total.1 + share * value * weight);
            }
        }
    }
    let scored = chunks.iter().zip(totals).enumerate().map(|(index, (chunk, totals))| {
        // An answer is as good a match as the question that it follows.
        let mut hit = Ranked::unscored(index, confidence(index));
        context
            .question_before(chunk)
            .for_each(|asking| hit.confidence.raise_to(confidence(asking)));
        NAMES.iter().zip(totals).for_each(|(name, (value, points))| hit.add(name, value, points));
        let importance =
            f32::from(chunk.memory.pinned) / 2.0 + chunk.memory.importance as f32 - 0.5;
        hit.add("standing", importance, MAX_IMPORTANCE_POINTS * importance);
        hit
    });
    best_of_each_memory(scored.collect(), chunks)
}

/// Ranks by the cosine of whole vectors and nothing else, as a plain vector store would.
pub fn rank_by_vector(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
) -> Vec<Ranked> {
    let scored = measured.iter().enumerate().filter_map(|(index, chunk)| {
        let cosine = chunk.cosine?;
        let mut hit = Ranked::unscored(index, Confidence::of(question, &chunks[index], chunk));
        hit.add("cosine", cosine, cosine);
        Some(hit)
    });
    best_of_each_memory(scored.collect(), chunks)
}

fn best_of_each_memory(mut ranked: Vec<Ranked>, chunks: &[Candidate<'_>]) -> Vec<Ranked> {
    let order = |hit: &Ranked| chunks[hit.index].time();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| order(b).cmp(&order(a))));
    let mut seen = HashSet::new();
    ranked.retain(|hit| seen.insert(chunks[hit.index].key));
    ranked
}
