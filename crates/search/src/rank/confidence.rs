//! Whether a chunk answers the query at all. Standard scores cannot tell: some candidate is always
//! the best. This goes by absolute similarity.

use std::cmp::Ordering;

use super::candidate::{Candidate, Measured};
use super::question::Question;

/// The token match and the cosine must add up to this, for a query of [`USUAL_TERMS`].
const GOOD_MATCH: f32 = 0.85;

const USUAL_TERMS: f32 = 4.0;
/// The longer a query, the less of it even the right passage covers, and the less a match owes to
/// chance.
const LENGTH_ALLOWANCE: f32 = 0.18;
/// Among fewer chunks than usual, the best chance match is poorer too.
const USUAL_CHUNKS: f32 = 250.0;
const SMALL_STORE_ALLOWANCE: f32 = 0.06;
/// A memory from the time that the query names may match less well.
const DATE_ALLOWANCE: f32 = 0.4;
/// Cues give a chunk more words to match by chance.
const CUE_PENALTY: f32 = 0.13;
/// This stands for the margin where there is no cosine to measure it by.
pub(super) const KEYWORD_MARGIN: f32 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Confidence {
    /// How far the match lies above the least that counts as good.
    pub margin: f32,
    /// The chunk has every term of the query, or the query names it in some other way.
    pub is_named: bool,
}

impl Confidence {
    pub(super) fn of(question: &Question<'_>, chunk: &Candidate<'_>, measured: &Measured) -> Self {
        Self { margin: margin(question, chunk, measured), is_named: measured.has_every_term() }
    }

    pub fn is_weak(self) -> bool {
        self.margin < 0.0 && !self.is_named
    }

    pub(super) fn raise_to(&mut self, other: Self) {
        self.margin = self.margin.max(other.margin);
        self.is_named |= other.is_named;
    }
}

fn margin(question: &Question<'_>, chunk: &Candidate<'_>, measured: &Measured) -> f32 {
    let terms = question.sequence.len().max(1);
    let matched = question.sequence.iter().filter(|term| chunk.terms.count(**term) > 0).count();
    // To a model, PAY-655 is much like PAY-603, and Marta like Mira. With no word in common, the
    // name may be one in another language.
    if question.has_unknown_name && (matched > 0 || question.words.len() == 1) {
        return -KEYWORD_MARGIN;
    }
    let in_period = measured.nearness(Ordering::Equal);
    let Some(cosine) = measured.cosine.filter(|_| question.trusted_meaning().is_some()) else {
        let is_good = in_period > 0.0 || (matched >= 2 && 4 * matched >= terms);
        return match (2 * matched >= terms, is_good) {
            (true, true) => KEYWORD_MARGIN,
            (false, false) => -KEYWORD_MARGIN,
            _ => 0.0,
        };
    };
    let matches = measured.token_matches.as_ref();
    let tokens = matches.map_or(cosine, |matches| question.over_tokens(matches.iter().copied()));
    let allowance = LENGTH_ALLOWANCE * (terms as f32 / USUAL_TERMS).ln().clamp(0.0, 1.0)
        + SMALL_STORE_ALLOWANCE
            * (USUAL_CHUNKS / question.corpus.chunks.max(1) as f32).ln().clamp(0.0, 4.0)
        + DATE_ALLOWANCE * in_period;
    let penalty = if chunk.cues.is_empty() { 0.0 } else { CUE_PENALTY };

    tokens + cosine + allowance - penalty - GOOD_MATCH
}
