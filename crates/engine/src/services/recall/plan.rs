//! Stage 1 of a recall: works out where to search and what the query means.
//!
//! No snapshot waits for the model. One short read fetches all that the plan needs, and then the best
//! matches by keyword, while another thread embeds the query. A second follows only if the model takes an
//! unknown word for a typo.

use std::collections::HashMap;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ScopedJoinHandle};

use jiff::{SignedDuration, Timestamp};
use lorekeep_models::Embedding;
use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::{Meaning, Quantized, Question, Times};
use lorekeep_search::text::{Query, Term, without_periods};
use lorekeep_store::{Candidates, Filter, Reader};
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Health, Result, Zone};

use super::keywords::{Keywords, wanted_from_each_index};
use super::read_ahead::ReadAhead;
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
    pub(super) fn question<'a>(&'a self, keywords: &'a Keywords) -> Question<'a> {
        let meaning = self.embedded.as_ref().ok().map(Embedded::meaning);
        Question::new(&self.query, &keywords.terms, keywords.corpus, &self.times, meaning)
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
    fn new(embeddings: &Embeddings, text: String) -> Result<Self, Health> {
        let (space, embedding) = embeddings.embed_query(&text)?;
        Ok(Self { space, vector: Quantized::new(&embedding.vector), embedding, text })
    }

    pub(super) fn nearest(
        &self,
        candidates: &Candidates<'_>,
        limit: usize,
    ) -> Result<Vec<ChunkKey>> {
        let nearest = candidates.nearest(self.space.key, &self.vector, limit)?;
        Ok(nearest.into_iter().map(|(chunk, _)| chunk).collect())
    }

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
) -> Result<(Plan<'a>, Option<ReadAhead>)> {
    let now = request.now.or(request.as_of).unwrap_or_else(|| db.now());
    let (mut parsed, mut ahead, mut embedded) =
        read_while_embedding(db, embeddings, request, scope, now)?;
    let mut notes = parsed.scope.notes.clone();
    if let Some(frequencies) = &parsed.frequencies {
        let tokens_in =
            |word: &str| embedded.as_ref().map_or(0, |embedded| embedded.tokens_in(word));
        let corrections =
            typos::corrections(db, parsed.scope.projects(), &parsed.query, frequencies, tokens_in)?;
        if !corrections.is_empty() {
            notes.push(typos::note(&parsed.query, &corrections));
            parsed.query.respell(&corrections);
            ahead = None;
            embedded = embedded.and_then(|_| Embedded::new(embeddings, parsed.text_to_embed(now)));
        }
    }
    let Parsed { scope, query, times, .. } = parsed;
    Ok((Plan { request, scope, query, times, embedded, notes }, ahead))
}

fn read_while_embedding(
    db: &Database,
    embeddings: &Embeddings,
    request: &Recall,
    scope: impl FnOnce(&Reader<'_>) -> Result<SearchScope>,
    now: Timestamp,
) -> Result<(Parsed, Option<ReadAhead>, Result<Embedded, Health>)> {
    let is_reading_ahead = &AtomicBool::new(false);
    let search = |embedded: &Embedded, filter: &Filter| {
        db.read(|reader| {
            embedded.nearest(&reader.candidates(filter)?, wanted_from_each_index(request))
        })
    };
    // If the embedding is ready first, its thread goes on to the search by vector.
    let embed = move |text: String, filter: Filter| {
        let embedded = Embedded::new(embeddings, text);
        let early = embedded.as_ref().ok().filter(|_| is_reading_ahead.load(Ordering::Relaxed));
        let nearest = early.map(|embedded| search(embedded, &filter));
        (embedded, nearest)
    };
    thread::scope(|threads| {
        let (parsed, ahead, embedding) = db.read(|reader| -> Result<_> {
            let mut parsed = Parsed::read(reader, request, scope(reader)?, now)?;
            let (text, filter) = (parsed.text_to_embed(now), parsed.scope.filter.clone());
            let is_wanted = embeddings.is_on() && !text.is_empty() && request.depth != Depth::Quick;
            let embedding = is_wanted.then(|| threads.spawn(move || embed(text, filter)));
            parsed.add_stems(reader, request)?;

            let Parsed { scope, query, .. } = &parsed;
            let space =
                embeddings.space().filter(|_| is_wanted && ReadAhead::is_possible(scope, query));
            is_reading_ahead.store(space.is_some(), Ordering::Relaxed);
            let ahead =
                space.map(|space| ReadAhead::read(reader, scope, (request, query), space.key));
            is_reading_ahead.store(false, Ordering::Relaxed);
            Ok((parsed, ahead.transpose()?, embedding))
        })?;
        let joined = embedding.map_or(Ok((Err(Health::Off), None)), ScopedJoinHandle::join);
        let (embedded, nearest) = joined.unwrap_or_else(|cause| panic::resume_unwind(cause));
        let nearest = nearest.transpose()?;
        Ok((parsed, ahead.map(|ahead| ReadAhead { nearest, ..ahead }), embedded))
    })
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
        let query =
            narrow::parse(reader, &scope.filter, request.query.as_deref().unwrap_or_default())?;
        let is_literal = request.mode == Mode::Vector;
        let zone = request.timezone.clone().unwrap_or_else(Zone::current);
        let times =
            if is_literal { Times::default() } else { Times::named_in(&query.text, now, zone) };
        let is_dated = has_memories_from(reader, &scope.filter, &times)?;
        Ok(Self { scope, query, times, is_dated, frequencies: None })
    }

    fn add_stems(&mut self, reader: &Reader<'_>, request: &Recall) -> Result<()> {
        // With `as_of`, a word that only past versions have would look like a typo.
        let may_respell = request.mode != Mode::Vector
            && self.query.required.is_empty()
            && request.as_of.is_none();
        let count = |terms: &[Term]| reader.frequencies(terms, self.scope.projects());
        self.frequencies = self.query.add_stems(count)?.filter(|_| may_respell);
        Ok(())
    }

    /// To a model, "October 2026" is close to every text with a date in it.
    fn text_to_embed(&self, now: Timestamp) -> String {
        let rest =
            self.is_dated.then(|| without_periods(&self.query.text, self.times.zone.day(now)));
        let rest = rest.filter(|rest| rest.contains(char::is_alphabetic));
        rest.unwrap_or_else(|| self.query.text.clone())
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
