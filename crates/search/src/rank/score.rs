//! Scores each candidate as a weighted sum of its signals, and orders them.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::bm25::{Posting, WeightedTerm};
use super::candidate::{Candidate, Measured};
use super::comparison::Comparison;
use super::confidence::{Confidence, KEYWORD_MARGIN};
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
    if question.is_only_a_period {
        return rank_by_period(question, chunks, measured);
    }
    let context = Context::new(question, chunks, postings);
    let confidence = |index: usize| Confidence::of(question, &chunks[index], &measured[index]);
    // As far as the model cannot read the query, it is ranked as if there were no model.
    let legibility = question.legibility();
    let with_model = if question.is_multilingual() {
        &WEIGHTS.with_multilingual_model
    } else {
        &WEIGHTS.with_model
    };
    let parts = [(true, legibility, with_model), (false, 1.0 - legibility, &WEIGHTS.by_keyword)];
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

/// The words of "last week" say nothing of the subject. Its memories match, as do those that speak of it.
fn rank_by_period(
    question: &Question<'_>,
    chunks: &[Candidate<'_>],
    measured: &[Measured],
) -> Vec<Ranked> {
    let scored = measured.iter().enumerate().map(|(index, chunk)| {
        let (is_within, is_mentioned) =
            (chunk.days_past.contains(&0), chunk.mentions_any(question.periods));
        let is_named = is_within || is_mentioned;
        let mut hit = Ranked::unscored(
            index,
            Confidence {
                margin: if is_named { KEYWORD_MARGIN } else { -KEYWORD_MARGIN },
                is_named,
            },
        );
        let signals = [
            ("in_period", is_within, 2.0),
            ("mentions_period", is_mentioned, 1.0),
            ("verbatim", is_mentioned && chunk.has_every_term(), 2.0),
        ];
        for (name, holds, points) in signals {
            hit.add(name, holds.into(), points);
        }
        let nearness = chunk.nearness(Ordering::Greater).max(chunk.nearness(Ordering::Less)) / 2.0;
        hit.add("near_period", nearness, nearness);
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
