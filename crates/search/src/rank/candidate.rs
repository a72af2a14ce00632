//! A chunk, and what can be measured of it without looking at the others.

use std::cmp::Ordering;

use jiff::Timestamp;
use lorekeep_types::Memory;

use super::bm25::Place;
use super::question::Question;
use super::vectors::{Quantized, TokenSigns};
use crate::keys::MemoryKey;
use crate::text::{Period, TermCounts, periods};

/// People speak of things in the days after they happen, and plan them in the days before.
const NEARBY_DAYS: f32 = 7.0;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub key: MemoryKey,
    pub memory: &'a Memory,
    pub place: Option<Place>,
    /// This is the memory's `at`, or that of its latest repeat.
    pub asserted_at: Timestamp,
    pub passage: &'a str,
    /// These are the memory's cues if they were indexed with this chunk.
    pub cues: &'a [String],
    pub terms: &'a TermCounts,
    /// A chunk has no vectors until it is embedded.
    pub vector: Option<&'a Quantized>,
    pub tokens: Option<&'a TokenSigns>,
}

impl Candidate<'_> {
    /// Orders memories by when they were last said.
    pub fn time(&self) -> (Timestamp, MemoryKey) {
        (self.asserted_at, self.key)
    }
}

/// How a chunk matches the query. [`Question::measure`] makes it.
pub struct Measured {
    pub(super) bm25: f32,
    /// The share of the query's IDF that the chunk has.
    pub(super) coverage: f32,
    pub(super) cosine: Option<f32>,
    /// The best match in the chunk for each of the query's tokens.
    pub(super) token_matches: Option<Vec<f32>>,
    /// How many days the memory lies past each period that the query names.
    pub(super) days_past: Vec<i32>,
    /// The periods that the passage names. They are read only for a query about time.
    pub(super) mentioned: Vec<Period>,
    /// A value for each signal, which is zero for those that compare chunks.
    pub(super) own_signals: Vec<f32>,
}

impl Measured {
    pub(super) fn new(question: &Question<'_>, chunk: &Candidate<'_>) -> Self {
        let (meaning, at) = (question.meaning.as_ref(), question.zone.day(chunk.memory.at));
        let found = question.terms.iter().filter(|term| chunk.terms.count(term.term) > 0);
        let is_about_time = question.intent.asks_when || !question.periods.is_empty();
        let mentioned = if is_about_time { periods(chunk.passage, at) } else { Vec::new() };
        Self {
            bm25: question.corpus.bm25(question.terms, chunk.terms),
            coverage: found.map(|term| term.idf).sum::<f32>() / question.total_idf(),
            cosine: meaning.and_then(|query| query.calibration.cosine(query.vector, chunk.vector?)),
            token_matches: meaning.and_then(|query| {
                let matches = question.matcher().best_matches(chunk.tokens?)?;
                Some(matches.into_iter().map(|raw| query.calibration.token_match(raw)).collect())
            }),
            days_past: question.periods.iter().map(|period| period.days_past(at)).collect(),
            mentioned: mentioned.into_iter().map(|(period, _)| period).collect(),
            own_signals: Vec::new(),
        }
    }

    pub(super) fn has_every_term(&self) -> bool {
        self.coverage > 0.99
    }

    pub(super) fn mentions_any(&self, periods: &[Period]) -> bool {
        periods.iter().any(|asked| self.mentioned.iter().any(|told| asked.overlaps(told)))
    }

    /// How close the memory is, from 0 to 1, to a period that it lies before, in or after.
    pub(super) fn nearness(&self, side: Ordering) -> f32 {
        let on_that_side = self.days_past.iter().filter(|days| (**days).cmp(&0) == side);
        on_that_side.map(|days| (-(days.abs() as f32) / NEARBY_DAYS).exp()).fold(0.0, f32::max)
    }
}
