//! Works out what a query means: its spelling, the times it names, and its vectors.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use lorekeep_models::Embedding;
use lorekeep_search::{Meaning, Period, Quantized, Query, periods};
use lorekeep_store::{Filter, Reader};
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Health, Result, quoted};

use super::service::RecallService;
use super::typos;
use crate::models::embedding::Space;

const MOST_PERIODS: usize = 3;
/// What was saved this long before a period may still have held in it.
const LASTING: SignedDuration = SignedDuration::from_hours(365 * 24);

pub(super) struct Reading {
    pub(super) query: Query,
    pub(super) periods: Vec<Period>,
    /// Or why there is none.
    pub(super) meaning: Result<Embedded, Health>,
}

pub(super) struct Embedded {
    pub(super) space: Space,
    pub(super) vector: Quantized,
    embedding: Embedding,
    /// What the model was given.
    text: String,
}

impl Embedded {
    /// How many tokens the model needs for this word of the query.
    fn tokens_in(&self, word: &str) -> usize {
        let Some(start) = self.text.find(word) else { return 0 };
        self.embedding
            .tokens
            .iter()
            .filter(|token| token.span.start < start + word.len() && start < token.span.end)
            .count()
    }

    pub(super) fn meaning(&self) -> Meaning<'_> {
        Meaning {
            text: &self.text,
            vector: &self.vector,
            tokens: self
                .embedding
                .tokens
                .iter()
                .map(|token| (token.span.clone(), &token.vector[..]))
                .collect(),
            legibility: self.embedding.legibility,
            calibration: self.space.calibration,
        }
    }
}

impl RecallService {
    pub(super) fn read_query(
        &self,
        mut query: Query,
        request: &Recall,
        filter: &Filter,
        notes: &mut Vec<String>,
    ) -> Result<Reading> {
        let now = request.now.or(request.as_of).unwrap_or_else(|| self.db.now());
        let is_literal = request.mode == Mode::Vector;
        let mut periods = if is_literal { Vec::new() } else { periods(&query.text, now) };
        periods.truncate(MOST_PERIODS);
        let are_dated = !periods.is_empty()
            && self.db.read(|reader| has_memories_from(reader, filter, &periods))?;
        let embed = |query: &Query| {
            if query.text.is_empty() || request.depth == Depth::Quick {
                return Err(Health::Off);
            }
            let text = if are_dated { without_dates(&query.text, now) } else { query.text.clone() };
            let (space, embedding) = self.embeddings.of_query(&text)?;
            Ok(Embedded { space, vector: Quantized::new(&embedding.vector), embedding, text })
        };
        let mut meaning = embed(&query);
        // A word that only past versions have would look like a typo.
        if !is_literal && query.required.is_empty() && request.as_of.is_none() {
            let pieces = |word: &str| meaning.as_ref().map_or(0, |meaning| meaning.tokens_in(word));
            let corrections =
                self.db.read(|reader| typos::corrections(reader, filter, &query, pieces))?;
            if !corrections.is_empty() {
                let read = |(span, word): &(Range<usize>, String)| {
                    format!("{} as {}", quoted(&query.text[span.clone()]), quoted(word))
                };
                notes.push(format!(
                    "Read {}; quote a word to keep it.",
                    corrections.iter().map(read).collect::<Vec<_>>().join(", ")
                ));
                query.respell(&corrections);
                meaning = meaning.and_then(|_| embed(&query));
            }
        }
        Ok(Reading {
            query,
            periods: periods.into_iter().map(|(period, _)| period).collect(),
            meaning,
        })
    }
}

/// If not, the query's dates are about what memories say rather than about when they happened.
fn has_memories_from(
    reader: &Reader<'_>,
    filter: &Filter,
    periods: &[(Period, Range<usize>)],
) -> Result<bool> {
    for (period, _) in periods {
        let (mut within, (since, until)) = (reader.candidates(filter)?, period.instants());
        within.keep_between(since.checked_sub(LASTING).unwrap_or(since), until);
        if !within.latest(1)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// To a model, "October 2026" is close to every text with a date in it.
fn without_dates(text: &str, now: Timestamp) -> String {
    let mut rest = text.to_owned();
    for (_, span) in periods(text, now).into_iter().rev() {
        rest.replace_range(span.start..span.end.min(rest.len()), "");
    }
    if rest.contains(char::is_alphabetic) { rest } else { text.to_owned() }
}
