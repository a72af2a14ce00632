//! Stage 1 of a recall: works out where to search and what the query means.
//!
//! No snapshot is open while the query is embedded. One short read before that fetches all that the
//! plan needs, and a second follows only if the model takes an unknown word for a typo.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use lorekeep_models::Embedding;
use lorekeep_search::rank::{Corpus, Meaning, Quantized, Question, WeightedTerm};
use lorekeep_search::text::{Period, Query, Term, periods};
use lorekeep_store::{Filter, Reader};
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Health, Result};

use super::scope::SearchScope;
use super::{narrow, typos};
use crate::base::Database;
use crate::models::embedding::{Embeddings, VectorSpace};

const MAX_PERIODS: usize = 3;
/// What was saved this long before a period may still have held in it.
const PERIOD_LOOKBACK: SignedDuration = SignedDuration::from_hours(365 * 24);

pub(super) struct Plan<'a> {
    pub(super) request: &'a Recall,
    pub(super) scope: SearchScope,
    pub(super) query: Query,
    /// The query names these periods of time.
    pub(super) periods: Vec<Period>,
    /// The error says why the query has no embedding.
    pub(super) embedded: Result<Embedded, Health>,
    pub(super) notes: Vec<String>,
}

impl Plan<'_> {
    /// Returns the query in the form that chunks are scored against.
    pub(super) fn question<'a>(
        &'a self,
        terms: &'a [WeightedTerm],
        corpus: Corpus,
    ) -> Question<'a> {
        let meaning = self.embedded.as_ref().ok().map(Embedded::meaning);
        Question::new(&self.query, terms, corpus, &self.periods, meaning)
    }
}

pub(super) struct Embedded {
    pub(super) space: VectorSpace,
    pub(super) vector: Quantized,
    embedding: Embedding,
    /// The model was given this text.
    text: String,
}

impl Embedded {
    /// Returns how many tokens the model needs for this word of the query.
    fn tokens_in(&self, word: &str) -> usize {
        let Some(start) = self.text.find(word) else { return 0 };
        let spans = self.embedding.tokens.iter().map(|token| &token.span);
        spans.filter(|span| span.start < start + word.len() && start < span.end).count()
    }

    fn meaning(&self) -> Meaning<'_> {
        let tokens = self.embedding.tokens.iter();
        Meaning {
            text: &self.text,
            vector: &self.vector,
            tokens: tokens.map(|token| (token.span.clone(), &token.vector[..])).collect(),
            legibility: self.embedding.legibility,
            calibration: self.space.calibration,
        }
    }
}

pub(super) fn plan<'a>(
    db: &Database,
    embeddings: &Embeddings,
    request: &'a Recall,
    scope: impl FnOnce(&Reader<'_>) -> Result<SearchScope>,
) -> Result<Plan<'a>> {
    let now = request.now.or(request.as_of).unwrap_or_else(|| db.now());
    let Parsed { scope, mut query, periods, is_dated, frequencies } =
        db.read(|reader| Parsed::read(reader, request, scope(reader)?, now))?;
    let embed = |query: &Query| {
        if query.text.is_empty() || request.depth == Depth::Quick {
            return Err(Health::Off);
        }
        let text = if is_dated { without_dates(&query.text, now) } else { query.text.clone() };
        let (space, embedding) = embeddings.embed_query(&text)?;
        Ok(Embedded { space, vector: Quantized::new(&embedding.vector), embedding, text })
    };
    let (mut embedded, mut notes) = (embed(&query), scope.notes.clone());
    if let Some(frequencies) = frequencies {
        let tokens_in =
            |word: &str| embedded.as_ref().map_or(0, |embedded| embedded.tokens_in(word));
        let corrections =
            typos::corrections(db, scope.projects(), &query, &frequencies, tokens_in)?;
        if !corrections.is_empty() {
            notes.push(typos::note(&query, &corrections));
            query.respell(&corrections);
            embedded = embedded.and_then(|_| embed(&query));
        }
    }
    Ok(Plan { request, scope, query, periods, embedded, notes })
}

/// What the store can tell about a query before it is embedded.
struct Parsed {
    scope: SearchScope,
    query: Query,
    periods: Vec<Period>,
    /// The query's dates say when something happened, rather than what a memory mentions.
    is_dated: bool,
    /// This counts the chunks with each of the query's terms, unless its spelling is to be kept.
    frequencies: Option<HashMap<Term, u64>>,
}

impl Parsed {
    fn read(
        reader: &Reader<'_>,
        request: &Recall,
        scope: SearchScope,
        now: Timestamp,
    ) -> Result<Self> {
        let query =
            narrow::parse(reader, &scope.filter, request.query.as_deref().unwrap_or_default())?;
        let is_literal = request.mode == Mode::Vector;
        let named = if is_literal { Vec::new() } else { periods(&query.text, now) };
        let periods: Vec<_> =
            named.into_iter().take(MAX_PERIODS).map(|(period, _)| period).collect();
        let is_dated = has_memories_from(reader, &scope.filter, &periods)?;
        // With `as_of`, a word that only past versions have would look like a typo.
        let may_respell = !is_literal && query.required.is_empty() && request.as_of.is_none();
        let frequencies = may_respell
            .then(|| reader.frequencies(&query.terms(), scope.projects()))
            .transpose()?;
        Ok(Self { scope, query, periods, is_dated, frequencies })
    }
}

fn has_memories_from(reader: &Reader<'_>, filter: &Filter, periods: &[Period]) -> Result<bool> {
    for period in periods {
        let (mut within, (since, until)) = (reader.candidates(filter)?, period.instants());
        within.keep_between(since.checked_sub(PERIOD_LOOKBACK).unwrap_or(since), until);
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
