//! Everything that the ranker knows about the query.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::Zone;

use super::bm25::{Corpus, WeightedTerm};
use super::vectors::{Calibration, FittedModel, Quantized, TokenMatcher};
use crate::language::{LANGUAGES, cues};
use crate::text::{
    Period, Query, Reach, Role, Term, analyse, lower_words, periods, proper_names, words,
};

const MAX_PERIODS: usize = 3;
/// Beyond this many, the tokens that count least are dropped.
const MAX_TOKENS: usize = 64;
/// In a longer query, a name is more often a detail than the subject.
const SHORT_QUERY_TERMS: usize = 4;
/// A stop word or a punctuation mark has this weight, in place of an IDF.
const FILLER_WEIGHT: f32 = 0.3;

/// The query as a model read it.
pub struct Meaning<'a> {
    /// The tokens' spans refer to this text.
    pub text: &'a str,
    pub vector: &'a Quantized,
    pub tokens: Vec<(Range<usize>, &'a [f32])>,
    /// The share of the query that the model could read, from 0 to 1.
    pub legibility: f32,
    pub calibration: Calibration,
}

/// The periods that a query names.
#[derive(Default)]
pub struct Times {
    pub periods: Vec<Period>,
    pub zone: Zone,
    pub is_all_of_the_query: bool,
}

impl Times {
    pub fn named_in(query: &str, now: Timestamp, zone: Zone) -> Self {
        let (periods, named): (Vec<_>, Vec<_>) =
            periods(query, zone.day(now)).into_iter().take(MAX_PERIODS).unzip();
        let is_all_of_the_query = !periods.is_empty()
            && periods.iter().all(|period| period.reach == Reach::Within)
            && analyse(query).iter().all(|token| {
                token.role != Role::Plain
                    || named
                        .iter()
                        .any(|span| span.contains(&token.span.start) && token.span.end <= span.end)
            });
        Self { periods, zone, is_all_of_the_query }
    }
}

/// What the wording of a query says about the answer that it wants.
pub(super) struct Intent {
    pub(super) asks_when: bool,
    pub(super) says_i: bool,
    pub(super) says_you: bool,
    pub(super) names_the_user: bool,
    pub(super) names_the_assistant: bool,
}

impl Intent {
    fn of(text: &str, words: &[String]) -> Self {
        let has =
            |words: &[String], kind| cues(kind).any(|cue| words.iter().any(|word| word == cue));
        let mut phrases = LANGUAGES.iter().flat_map(|language| language.cues.time_phrases);
        Self {
            asks_when: has(&words[..words.len().min(1)], |cues| cues.time_openers)
                || has(words, |cues| cues.time_words)
                || phrases.any(|phrase| text.contains(phrase)),
            says_i: has(words, |cues| cues.first_person),
            says_you: has(words, |cues| cues.second_person),
            names_the_user: has(words, |cues| cues.user),
            names_the_assistant: has(words, |cues| cues.assistant),
        }
    }
}

pub struct Question<'a> {
    /// The text and its words are in lower case.
    pub(super) text: String,
    pub(super) words: Vec<String>,
    pub(super) intent: Intent,
    /// Whether the query is short, and has a name or a code that no memory has.
    pub(super) has_unknown_name: bool,
    pub(super) corpus: Corpus,
    /// The rarest term comes first.
    pub(super) terms: &'a [WeightedTerm],
    /// The plain terms, in the order written.
    pub(super) sequence: Vec<Term>,
    /// The whole forms of identifiers.
    pub(super) identifiers: Vec<Term>,
    pub(super) periods: &'a [Period],
    /// The periods are days in this zone.
    pub(super) zone: &'a Zone,
    /// The query names a period and nothing else.
    pub(super) is_only_a_period: bool,
    pub(super) meaning: Option<Meaning<'a>>,
    tokens: Vec<&'a [f32]>,
    /// Its tables are large, and are not needed if every chunk has been measured.
    matcher: OnceLock<TokenMatcher>,
    /// Each of the matcher's tokens has a weight, and they sum to 1.
    pub(super) token_weights: Vec<f32>,
}

impl<'a> Question<'a> {
    pub fn new(
        query: &Query,
        terms: &'a [WeightedTerm],
        corpus: Corpus,
        times: &'a Times,
        meaning: Option<Meaning<'a>>,
    ) -> Self {
        let Times { periods, zone, is_all_of_the_query } = times;
        let idfs: HashMap<_, _> = terms.iter().map(|term| (term.term, term.idf)).collect();
        let (analysed, idf) = (query.analysed(), |term| idfs.get(&query.best_term(term)).copied());
        let with_role = |role| analysed.iter().filter(move |token| token.role == role);
        let tokens =
            meaning.as_ref().map(|meaning| weighted_tokens(meaning, idf)).unwrap_or_default();
        let total: f32 = tokens.iter().map(|(weight, _)| weight).sum();
        let sequence: Vec<_> =
            with_role(Role::Plain).map(|token| query.best_term(token.term)).collect();
        let names: Vec<_> = proper_names(&query.text).collect();
        let is_unseen = |term| terms.iter().any(|known| known.term == term && known.chunks == 0);
        let is_unknown = |name: &String| analyse(name).iter().any(|token| is_unseen(token.term));
        let (text, words) = (query.text.to_lowercase(), Vec::from_iter(lower_words(&query.text)));
        Self {
            intent: Intent::of(&text, &words),
            has_unknown_name: sequence.len() <= SHORT_QUERY_TERMS
                && periods.is_empty()
                && names.iter().any(is_unknown),
            sequence,
            text,
            words,
            corpus,
            terms,
            identifiers: with_role(Role::Alternate).map(|token| token.term).collect(),
            periods,
            zone,
            is_only_a_period: *is_all_of_the_query,
            meaning,
            tokens: tokens.iter().map(|(_, vector)| *vector).collect(),
            matcher: OnceLock::new(),
            token_weights: tokens.iter().map(|(weight, _)| weight / total).collect(),
        }
    }

    pub(super) fn matcher(&self) -> &TokenMatcher {
        self.matcher.get_or_init(|| TokenMatcher::new(&self.tokens))
    }

    pub(super) fn is_multilingual(&self) -> bool {
        self.meaning
            .as_ref()
            .is_some_and(|meaning| meaning.calibration.fitted == Some(FittedModel::Multilingual))
    }

    pub(super) fn legibility(&self) -> f32 {
        self.meaning.as_ref().map_or(0.0, |meaning| meaning.legibility)
    }

    /// The model's reading, if it is to be believed when judging a single hit.
    pub(super) fn trusted_meaning(&self) -> Option<&Meaning<'a>> {
        self.meaning.as_ref().filter(|meaning| meaning.legibility >= 0.5)
    }

    pub(super) fn total_idf(&self) -> f32 {
        self.terms.iter().map(|term| term.idf).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// The weighted mean of a number for each token.
    pub(super) fn over_tokens(&self, values: impl IntoIterator<Item = f32>) -> f32 {
        values.into_iter().zip(&self.token_weights).map(|(value, weight)| value * weight).sum()
    }
}

/// A word's IDF is shared among its tokens, or one that the model has to spell out would count
/// several times.
fn weighted_tokens<'a>(
    meaning: &Meaning<'a>,
    idf: impl Fn(Term) -> Option<f32>,
) -> Vec<(f32, &'a [f32])> {
    let mut weighted = Vec::new();
    let mut tokens = meaning.tokens.iter();
    for word in words(meaning.text) {
        let pieces =
            tokens.peeking_take_while(|(span, _)| span.end <= word.span().end).collect_vec();
        let terms = analyse(word.text).into_iter().filter(|token| token.role != Role::Alternate);
        let weight = terms.filter_map(|token| idf(token.term)).sum::<f32>().max(FILLER_WEIGHT);
        weighted.extend(pieces.iter().map(|(_, vector)| (weight / pieces.len() as f32, *vector)));
    }
    weighted.sort_by(|a, b| b.0.total_cmp(&a.0));
    weighted.truncate(MAX_TOKENS);
    weighted
}
