//! Orders candidate chunks by a small linear model over named signals.

mod calibration;
mod candidate;
mod compare;
mod confidence;
mod context;
mod late;
mod question;
mod signal;
#[cfg(test)]
mod tests;
mod updates;

use std::collections::HashSet;

use lorekeep_types::SignalShare;

use crate::bm25::{Posting, WeightedTerm};
pub use calibration::Calibration;
pub use candidate::{Candidate, Measured};
use compare::Field;
use context::Surroundings;
pub use context::WINDOW;
pub use question::{Meaning, Question};
pub use signal::{CROSS_ENCODER, NAMES as SIGNALS};
use signal::{NAMES, WEIGHTS};
pub use updates::{put_current_first, put_successors_first, relation};

/// The most that a pin and importance can add: enough to settle a near tie, and no more.
const STANDING: f32 = 0.05;
/// How far above another a hit is put, when a rule rather than its score says that it comes first.
const MARGIN: f32 = 0.01;

#[derive(Debug, Clone, PartialEq)]
pub struct Ranked {
    /// Into the candidates.
    pub index: usize,
    pub score: f32,
    pub weak: bool,
    /// The candidate that says something else on the same subject, later.
    pub outdated_by: Option<usize>,
    /// Each signal's name and value, and what it adds to the score.
    shares: Vec<(&'static str, f32, f32)>,
}

impl Ranked {
    fn add(&mut self, name: &'static str, value: f32, points: f32) {
        // `keywords` always stays, so that there is something to explain.
        if value != 0.0 || name == "keywords" {
            self.score += points;
            self.shares.push((name, value, points));
        }
    }

    /// Adds what it takes to come above a hit with this score.
    fn overtake(&mut self, score: f32, reason: &'static str) {
        let shortfall = score + MARGIN - self.score;
        if shortfall > 0.0 {
            self.add(reason, 1.0, shortfall);
        }
    }

    /// Largest first. The points sum to the score.
    pub fn explain(&self) -> Vec<SignalShare> {
        let share = |&(name, value, points): &(&str, f32, f32)| SignalShare {
            name: name.to_owned(),
            value,
            points,
        };
        let mut shares: Vec<_> = self.shares.iter().map(share).collect();
        shares.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        shares
    }
}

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

/// Blends in a cross-encoder's logits for the first hits, which stay ahead of the rest.
pub fn blend_in(ranked: &mut [Ranked], logits: &[f32]) {
    let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
    for (hit, logit) in ranked.iter_mut().zip(logits) {
        hit.add(CROSS_ENCODER, *logit, WEIGHTS.cross_encoder * (logit - lowest));
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Moves the hits on these candidates up, so that none is behind the other hit at `position`.
pub fn bring_up(ranked: &mut [Ranked], chosen: &[usize], position: usize, reason: &'static str) {
    let others = ranked.iter().filter(|hit| !chosen.contains(&hit.index));
    let Some(mut score) = others.map(|hit| hit.score).nth(position) else { return };
    // From the worst, so that they keep their order.
    for hit in ranked.iter_mut().rev().filter(|hit| chosen.contains(&hit.index)) {
        hit.overtake(score, reason);
        score = hit.score;
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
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
