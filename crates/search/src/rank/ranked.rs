//! A scored hit, and the ways in which a later step may move it.

use lorekeep_types::SignalShare;

use super::confidence::Confidence;
use super::weights::{CROSS_ENCODER, WEIGHTS};

/// A hit is put this far above another when a rule, and not its score, says that it comes first.
const MARGIN: f32 = 0.01;

#[derive(Debug, Clone, PartialEq)]
pub struct Ranked {
    /// The hit's position among the candidates.
    pub index: usize,
    pub score: f32,
    pub confidence: Confidence,
    /// Each signal's name and value, and what it adds to the score.
    shares: Vec<(&'static str, f32, f32)>,
}

impl Ranked {
    pub(super) fn unscored(index: usize, confidence: Confidence) -> Self {
        Self { index, score: 0.0, confidence, shares: Vec::new() }
    }

    pub(super) fn add(&mut self, name: &'static str, value: f32, points: f32) {
        // `keywords` always stays, so that there is something to explain.
        if value != 0.0 || name == "keywords" {
            self.score += points;
            self.shares.push((name, value, points));
        }
    }

    /// Adds what it takes to come above a hit with this score.
    pub(super) fn overtake(&mut self, score: f32, reason: &'static str) {
        let shortfall = score + MARGIN - self.score;
        if shortfall > 0.0 {
            self.add(reason, 1.0, shortfall);
        }
    }

    /// Lists the signals, largest first. Their points sum to the score.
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

/// Blends in a cross-encoder's logits for the first hits, which stay ahead of the rest.
pub fn add_reranker_scores(ranked: &mut [Ranked], logits: &[f32]) {
    let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
    for (hit, logit) in ranked.iter_mut().zip(logits) {
        hit.add(CROSS_ENCODER, *logit, WEIGHTS.cross_encoder * (logit - lowest));
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Moves the hits on these candidates up, so that none is behind the other hit at `position`.
pub fn promote(ranked: &mut [Ranked], chosen: &[usize], position: usize, reason: &'static str) {
    let others = ranked.iter().filter(|hit| !chosen.contains(&hit.index));
    let Some(mut score) = others.map(|hit| hit.score).nth(position) else { return };
    // From the worst, so that they keep their order.
    for hit in ranked.iter_mut().rev().filter(|hit| chosen.contains(&hit.index)) {
        hit.overtake(score, reason);
        score = hit.score;
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}
