//! Sets each chunk against the other candidates. Every list here has an entry for each chunk.

use std::collections::HashMap;

use super::bm25::Place;
use super::candidate::{Candidate, Measured};
use super::context::{Context, THREAD, WINDOW};
use super::question::Question;

// Each measure usually spreads this widely among candidates.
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

pub(super) struct Comparison<'a> {
    context: &'a Context<'a>,
    pub(super) measured: &'a [Measured],
    /// With this off, the values are those that a search with no model would give.
    use_model: bool,
    keywords: Column,
    meaning: Column,
    /// The best evidence there is: a remote model has no tokens, and a new chunk no vector yet.
    strength: Vec<f32>,
    thread_keywords: Column,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(context: &'a Context<'a>, measured: &'a [Measured], use_model: bool) -> Self {
        let question = context.question;
        let (total, each) = (question.total_idf(), || measured.iter());
        let keywords = standardise(each().map(|chunk| Some(chunk.bm25 / total)), KEYWORD_SPREAD);
        let meaning =
            standardise(each().map(|chunk| chunk.cosine.filter(|_| use_model)), COSINE_SPREAD);
        let matches = each().map(|chunk| chunk.token_matches.as_deref().filter(|_| use_model));
        let tokens =
            standardise(matches.map(|own| Some(token_score(question, own?))), TOKEN_SPREAD);
        let strength =
            or_zero((0..measured.len()).map(|i| tokens[i].or(meaning[i]).or(keywords[i])));
        let in_threads =
            by_thread(context, |chunk, _| Some(context.keywords(chunk, THREAD) / total));
        let thread_keywords = standardise(in_threads, CONTEXT_SPREAD);
        Self { context, measured, use_model, keywords, meaning, strength, thread_keywords }
    }

    pub(super) fn tokens(&self) -> Vec<f32> {
        or_zero(self.strength.iter().map(|strength| self.use_model.then_some(*strength)))
    }

    pub(super) fn meaning(&self) -> Vec<f32> {
        self.meaning.iter().zip(self.tokens()).map(|(own, tokens)| own.unwrap_or(tokens)).collect()
    }

    pub(super) fn keywords(&self) -> Vec<f32> {
        or_zero(self.keywords.iter().copied())
    }

    pub(super) fn outside_threads(&self, values: Vec<f32>) -> Vec<f32> {
        let chunks = self.context.chunks.iter().zip(values);
        or_zero(chunks.map(|(chunk, value)| chunk.place.is_none().then_some(value)))
    }

    pub(super) fn window_keywords(&self) -> Vec<f32> {
        let total = self.context.question.total_idf();
        let score = |chunk| Some(self.context.keywords(chunk, WINDOW) / total);
        or_zero(standardise(self.context.chunks.iter().map(score), CONTEXT_SPREAD))
    }

    /// Without token vectors, the best match among those messages stands in.
    pub(super) fn nearby_tokens(&self, back: u32, ahead: u32) -> Vec<f32> {
        let places = || self.context.chunks.iter().map(|chunk| chunk.place);
        let pooled = places().map(|place| self.pooled_tokens(place?, back, ahead));
        let scores = standardise(pooled, TOKEN_SPREAD).into_iter().zip(places());
        or_zero(scores.map(|(score, place)| score.or_else(|| self.best_near(place?, back, ahead))))
    }

    pub(super) fn thread_tokens(&self) -> Vec<f32> {
        let pooled = by_thread(self.context, |_, place| self.pooled_tokens(place, THREAD, THREAD));
        let scores = standardise(pooled, TOKEN_SPREAD).into_iter().zip(&self.thread_keywords);
        or_zero(scores.map(|(tokens, keywords)| tokens.or(*keywords)))
    }

    pub(super) fn thread_keywords(&self) -> Vec<f32> {
        or_zero(self.thread_keywords.iter().copied())
    }

    pub(super) fn thread_best(&self) -> Vec<f32> {
        or_zero(by_thread(self.context, |_, place| self.best_near(place, THREAD, THREAD)))
    }

    /// `value` is given how well a question in the message before matches. The result is at least zero.
    pub(super) fn question_before(&self, value: fn(f32) -> f32) -> Vec<f32> {
        let best = |chunk| {
            let questions = self.context.question_before(chunk);
            questions.map(|asking| value(self.strength[asking])).fold(0.0, f32::max)
        };
        self.context.chunks.iter().map(best).collect()
    }

    fn best_near(&self, place: Place, back: u32, ahead: u32) -> Option<f32> {
        self.context.near(place, back, ahead).map(|other| self.strength[other]).reduce(f32::max)
    }

    /// Late interaction with several messages as one text: a question may hold the subject, and its
    /// answer the rest.
    fn pooled_tokens(&self, place: Place, back: u32, ahead: u32) -> Option<f32> {
        let near = self.use_model.then(|| self.context.near(place, back, ahead))?;
        let mut matches = near.filter_map(|other| self.measured[other].token_matches.as_ref());
        let mut best = matches.next()?.clone();
        for other in matches {
            best.iter_mut().zip(other).for_each(|(best, other)| *best = best.max(*other));
        }
        Some(token_score(self.context.question, &best))
    }
}

/// Works out a value once for each thread, and gives it to all of that thread's chunks.
fn by_thread(
    context: &Context<'_>,
    value: impl Fn(&Candidate<'_>, Place) -> Option<f32>,
) -> impl Iterator<Item = Option<f32>> {
    let mut known = HashMap::new();
    context.chunks.iter().map(move |chunk| {
        let place = chunk.place?;
        *known.entry(place.thread).or_insert_with(|| value(chunk, place))
    })
}

fn or_zero(values: impl IntoIterator<Item = Option<f32>>) -> Vec<f32> {
    values.into_iter().map(|value| value.unwrap_or(0.0)).collect()
}

/// The root favours a passage with something for every token over one with a few exact matches,
/// which keywords reward anyway.
fn token_score(question: &Question<'_>, matches: &[f32]) -> f32 {
    question.over_tokens(matches.iter().map(|similarity| similarity.max(0.0).sqrt()))
}
