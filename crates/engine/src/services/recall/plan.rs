//! Stage 1 of a recall: works out where to search and what the query means.
//!
//! No snapshot is open while the query is embedded. One short read before that fetches all that the
//! plan needs, and a second follows only if the model takes an unknown word for a typo.

use std::collections::HashMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use lorekeep_models::Embedding;
use lorekeep_search::rank::{Corpus, Meaning, Quantized, Question, Times, WeightedTerm};
use lorekeep_search::text::{Query, Term, without_periods};
use lorekeep_store::{Filter, Reader};
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Health, Result, Zone};

use super::scope::SearchScope;
use super::{narrow, typos};
use crate::base::Database;
use crate::models::embedding::{Embeddings, VectorSpace};

/// What was saved this long before a period may still have held in it.
const PERIOD_LOOKBACK: SignedDuration = SignedDuration::from_hours(365 * 24);

pub(super) struct Plan<'a> {
    pub(super) request: &'a Recall,
    pub(super) scope: SearchScope,
    pub(super) query: Query,
    pub(super) times: Times,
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
        Question::new(&self.query, terms, corpus, &self.times, meaning)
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
    let Parsed { scope, mut query, times, is_dated, frequencies } =
        db.read(|reader| Parsed::read(reader, request, scope(reader)?, now))?;
    let embed = |query: &Query| {
        if query.text.is_empty() || request.depth == Depth::Quick {
            return Err(Health::Off);
        }
        let text = if is_dated {
            without_dates(&query.text, times.zone.day(now))
        } else {
            query.text.clone()
        };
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
    Ok(Plan { request, scope, query, times, embedded, notes })
}

/// What the store can tell about a query before it is embedded.
struct Parsed {
    scope: SearchScope,
    query: Query,
    times: Times,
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
        let mut query =
            narrow::parse(reader, &scope.filter, request.query.as_deref().unwrap_or_default())?;
        let is_literal = request.mode == Mode::Vector;
        let zone = request.timezone.clone().unwrap_or_else(Zone::current);
        let times =
            if is_literal { Times::default() } else { Times::named_in(&query.text, now, zone) };
        let is_dated = has_memories_from(reader, &scope.filter, &times)?;
        // With `as_of`, a word that only past versions have would look like a typo.
        let may_respell = !is_literal && query.required.is_empty() && request.as_of.is_none();
        let frequencies = query
            .add_stems(|terms| reader.frequencies(terms, scope.projects()))?
            .filter(|_| may_respell);
        Ok(Self { scope, query, times, is_dated, frequencies })
    }
}

fn has_memories_from(reader: &Reader<'_>, filter: &Filter, times: &Times) -> Result<bool> {
    for period in &times.periods {
        let (mut within, (since, until)) =
            (reader.candidates(filter)?, period.instants(&times.zone));
        within.keep_between(since.checked_sub(PERIOD_LOOKBACK).unwrap_or(since), until);
        if !within.latest(1)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// To a model, "October 2026" is close to every text with a date in it.
fn without_dates(text: &str, today: Date) -> String {
    let rest = without_periods(text, today);
    if rest.contains(char::is_alphabetic) { rest } else { text.to_owned() }
}
