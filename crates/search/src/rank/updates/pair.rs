//! Two hits, and what can be measured between them.

use super::wording::Wording;
use crate::rank::candidate::{Candidate, Measured};
use crate::rank::question::Question;
use crate::text::Term;

/// How many other candidates may be closer to either than they are to each other.
const CLOSER_OTHERS: usize = 1;
/// A token that the earlier matches this much better is one that the later does not speak of.
const TOKEN_GAP: f32 = 0.45;

/// The cosine applies where there is a model, and the overlap of terms where there is none.
pub(super) struct Closeness {
    pub(super) cosine: f32,
    pub(super) overlap: f32,
}

pub(super) struct Side<'a> {
    pub(super) chunk: &'a Candidate<'a>,
    pub(super) measured: &'a Measured,
    pub(super) wording: Wording,
}

impl<'a> Side<'a> {
    pub(super) fn new(chunk: &'a Candidate<'a>, measured: &'a Measured) -> Self {
        Self { chunk, measured, wording: Wording::of(chunk) }
    }
}

pub(super) struct Pair<'a> {
    pub(super) question: &'a Question<'a>,
    pub(super) earlier: &'a Side<'a>,
    pub(super) later: &'a Side<'a>,
}

impl Pair<'_> {
    pub(super) fn is(&self, closeness: &Closeness) -> bool {
        match self.cosine(self.earlier.chunk, self.later.chunk) {
            Some(cosine) => cosine >= closeness.cosine,
            None => self.earlier.wording.overlap(&self.later.wording) >= closeness.overlap,
        }
    }

    /// Whether each is the other's nearest candidate, or next to it.
    pub(super) fn are_counterparts(&self, others: &[Candidate<'_>]) -> bool {
        let Some(between) = self.cosine(self.earlier.chunk, self.later.chunk) else { return true };
        [self.earlier.chunk, self.later.chunk].into_iter().all(|side| {
            let is_closer = |other: &&Candidate<'_>| {
                other.key != side.key && self.cosine(side, other) > Some(between + 0.01)
            };
            others.iter().filter(is_closer).nth(CLOSER_OTHERS).is_none()
        })
    }

    /// Whether the later's token match reaches this; with no tokens, whether it has a keyword.
    pub(super) fn later_answers(&self, token_match: f32) -> bool {
        match self.token_matches() {
            Some((_, later)) => self.question.over_tokens(later.iter().copied()) >= token_match,
            None => self.later.measured.bm25 > 0.0,
        }
    }

    /// The share of what the earlier matches of the query that the later does not.
    pub(super) fn lacking(&self) -> f32 {
        let question = self.question;
        let (lacked, matched) = if let Some((earlier, later)) = self.token_matches() {
            let gaps = earlier.iter().zip(later).map(|(old, new)| f32::from(old - new > TOKEN_GAP));
            let matches = earlier.iter().map(|old| f32::from(*old > TOKEN_GAP));
            (question.over_tokens(gaps), question.over_tokens(matches))
        } else {
            let has = |side: &Side<'_>, term: &Term| side.chunk.terms.count(*term) > 0;
            let matched = || question.sequence.iter().filter(|term| has(self.earlier, term));
            let lacked = matched().filter(|term| !has(self.later, term));
            (lacked.count() as f32, matched().count() as f32)
        };
        if matched > 0.0 { lacked / matched } else { 0.0 }
    }

    pub(super) fn token_matches(&self) -> Option<(&[f32], &[f32])> {
        self.question.trusted_meaning()?;
        let (earlier, later) = (self.earlier.measured, self.later.measured);
        earlier.token_matches.as_deref().zip(later.token_matches.as_deref())
    }

    fn cosine(&self, a: &Candidate<'_>, b: &Candidate<'_>) -> Option<f32> {
        self.question.trusted_meaning()?.calibration.cosine(a.vector?, b.vector?)
    }
}
