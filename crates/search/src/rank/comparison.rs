//! The signals that set a chunk against the other candidates.

use std::collections::{BTreeMap, HashMap};

use super::bm25::Place;
use super::candidate::{Candidate, Measured};
use super::context::{Surroundings, WINDOW};
use super::question::Question;
use super::signal::{Signal, Values};

// How widely each measure usually spreads among candidates.
const KEYWORD_SPREAD: f32 = 0.1;
const CONTEXT_SPREAD: f32 = 0.15;
const COSINE_SPREAD: f32 = 0.08;
const TOKEN_SPREAD: f32 = 0.05;

type Column = Vec<Option<f32>>;

/// Standard scores among the candidates. Their spread is drawn towards the usual one, or the noise
/// between a handful of memories would count as much as a real difference between hundreds.
fn standardise(values: impl Iterator<Item = Option<f32>>, usual_spread: f32) -> Column {
    const PRIOR_COUNT: f32 = 10.0;
    let values: Column = values.collect();
    let known = || values.iter().flatten();
    let count = known().count() as f32;
    let mean = known().sum::<f32>() / count.max(1.0);
    let squares = known().map(|x| (x - mean).powi(2)).sum::<f32>();
    let spread = ((squares + PRIOR_COUNT * usual_spread.powi(2)) / (count + PRIOR_COUNT)).sqrt();
    values.iter().map(|value| value.map(|x| (x - mean) / spread)).collect()
}

pub(super) struct Field<'a> {
    question: &'a Question<'a>,
    chunks: &'a [Candidate<'a>],
    measured: &'a [Measured],
    around: Surroundings,
    at_place: BTreeMap<Place, Vec<usize>>,
}

impl<'a> Field<'a> {
    pub(super) fn new(
        question: &'a Question<'a>,
        chunks: &'a [Candidate<'a>],
        measured: &'a [Measured],
        around: Surroundings,
    ) -> Self {
        let mut at_place = BTreeMap::<Place, Vec<usize>>::new();
        for (index, chunk) in chunks.iter().enumerate() {
            chunk
                .place
                .into_iter()
                .for_each(|place| at_place.entry(place).or_default().push(index));
        }
        Self { question, chunks, measured, around, at_place }
    }

    /// With `use_model` off, these are the values that a search with no model would give.
    pub(super) fn signals(&self, use_model: bool) -> Vec<Values> {
        let (question, total) = (self.question, self.question.total_idf());
        let measured = || self.measured.iter();
        let keywords =
            standardise(measured().map(|chunk| Some(chunk.bm25 / total)), KEYWORD_SPREAD);
        let meaning =
            standardise(measured().map(|chunk| chunk.cosine.filter(|_| use_model)), COSINE_SPREAD);
        let tokens = measured().map(|chunk| {
            Some(token_score(question, chunk.token_matches.as_deref().filter(|_| use_model)?))
        });
        let tokens = standardise(tokens, TOKEN_SPREAD);
        // The best evidence there is: a remote model has no tokens, and a new chunk no vector yet.
        let strength: Vec<_> = (0..self.chunks.len())
            .map(|i| tokens[i].or(meaning[i]).or(keywords[i]).unwrap_or(0.0))
            .collect();

        let window_keywords = self
            .chunks
            .iter()
            .map(|chunk| Some(self.around.window(chunk.key, chunk.place) / total));
        let window_keywords = standardise(window_keywords, CONTEXT_SPREAD);
        let thread_keywords = standardise(
            self.by_thread(|place| Some(self.around.thread(place) / total)),
            CONTEXT_SPREAD,
        );
        let thread_best: Column = self
            .by_thread(|place| {
                self.near(place, u32::MAX, u32::MAX).map(|i| strength[i]).reduce(f32::max)
            })
            .collect();
        let pooled =
            |place, back, ahead| self.pooled_tokens(place, back, ahead).filter(|_| use_model);
        let beside = |back, ahead| {
            standardise(
                self.chunks.iter().map(|chunk| pooled(chunk.place?, back, ahead)),
                TOKEN_SPREAD,
            )
        };
        let (exchange_tokens, window_tokens) = (beside(1, 0), beside(WINDOW, WINDOW));
        let thread_tokens =
            standardise(self.by_thread(|place| pooled(place, u32::MAX, u32::MAX)), TOKEN_SPREAD);

        let signals_of = |(i, chunk): (usize, &Candidate<'_>)| {
            let mut values = self.measured[i].values.clone();
            values[Signal::Keywords] = keywords[i].unwrap_or(0.0);
            values[Signal::WindowKeywords] = window_keywords[i].unwrap_or(0.0);
            if use_model {
                (values[Signal::Tokens], values[Signal::Meaning]) =
                    (strength[i], meaning[i].unwrap_or(strength[i]));
            }
            let Some(place) = chunk.place else {
                // With no conversation to vouch for it, its own match counts for more.
                (values[Signal::LoneTokens], values[Signal::LoneMeaning]) =
                    (values[Signal::Tokens], values[Signal::Meaning]);
                return values;
            };
            let best = |back, ahead| {
                self.near(place, back, ahead)
                    .map(|other| strength[other])
                    .fold(strength[i], f32::max)
            };
            values[Signal::ExchangeTokens] = exchange_tokens[i].unwrap_or_else(|| best(1, 0));
            values[Signal::WindowTokens] = window_tokens[i].unwrap_or_else(|| best(WINDOW, WINDOW));
            values[Signal::ThreadTokens] = thread_tokens[i].or(thread_keywords[i]).unwrap_or(0.0);
            values[Signal::ThreadKeywords] = thread_keywords[i].unwrap_or(0.0);
            values[Signal::ThreadBest] = thread_best[i].unwrap_or(0.0);
            for asking in self.question_before(i) {
                values[Signal::FollowsQuestion] = 1.0;
                values[Signal::AnswersQuestion] =
                    values[Signal::AnswersQuestion].max(strength[asking]);
            }
            values
        };
        self.chunks.iter().enumerate().map(signals_of).collect()
    }

    /// The chunks of the message before this one that ask something.
    pub(super) fn question_before(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let before = self.chunks[index]
            .place
            .and_then(|place| Some(Place { position: place.position.checked_sub(1)?, ..place }));
        before
            .into_iter()
            .flat_map(|place| self.near(place, 0, 0))
            .filter(|other| self.chunks[*other].passage.contains(['?', '？']))
    }

    /// The candidates from `back` messages before `place` to `ahead` after it.
    fn near(&self, place: Place, back: u32, ahead: u32) -> impl Iterator<Item = usize> + '_ {
        let at = |position| Place { position, ..place };
        let range =
            at(place.position.saturating_sub(back))..=at(place.position.saturating_add(ahead));
        self.at_place.range(range).flat_map(|(_, chunks)| chunks).copied()
    }

    /// Late interaction with several messages as one text: a question may hold the subject, and its
    /// answer the rest.
    fn pooled_tokens(&self, place: Place, back: u32, ahead: u32) -> Option<f32> {
        let mut matches = self
            .near(place, back, ahead)
            .filter_map(|other| self.measured[other].token_matches.as_ref());
        let mut best = matches.next()?.clone();
        matches.for_each(|other| {
            best.iter_mut().zip(other).for_each(|(best, other)| *best = best.max(*other))
        });
        Some(token_score(self.question, &best))
    }

    /// A value for each chunk, computed once for each thread.
    fn by_thread(&self, value: impl Fn(Place) -> Option<f32>) -> impl Iterator<Item = Option<f32>> {
        let mut known = HashMap::new();
        self.chunks.iter().map(move |chunk| {
            let place = chunk.place?;
            *known.entry(place.thread).or_insert_with(|| value(place))
        })
    }
}

/// The root favours a passage with something for every token over one with a few exact matches,
/// which keywords reward anyway.
fn token_score(question: &Question<'_>, matches: &[f32]) -> f32 {
    question.over_tokens(matches.iter().map(|similarity| similarity.max(0.0).sqrt()))
}
