//! Whether a later passage replaces an earlier one, as an answer to the query.
//!
//! Being related is not enough, since most notes on a subject add to each other. The later must
//! say nearly the same with a difference, or else be the earlier's closest counterpart and answer
//! the same question. The more plainly it reports a change, the less of the query it has to cover.

use lorekeep_types::Kind;

use super::wording::Wording;
use crate::rank::candidate::{Candidate, Measured};
use crate::rank::question::Question;
use crate::terms::Term;

/// The cosine, and with no model the overlap of terms, from which two passages are …
struct Closeness {
    cosine: f32,
    overlap: f32,
}

/// … one statement.
const RESTATED: Closeness = Closeness { cosine: 0.85, overlap: 0.6 };
/// … one statement but for a word that matters.
const NEARLY_RESTATED: Closeness = Closeness { cosine: 0.8, overlap: 0.6 };
/// … on one subject beyond doubt.
const CLOSE: Closeness = Closeness { cosine: 0.55, overlap: 0.3 };
/// … possibly on one subject.
const RELATED: Closeness = Closeness { cosine: 0.39, overlap: 0.2 };
/// … on one subject if both also answer the whole query.
const LOOSELY_RELATED: Closeness = Closeness { cosine: 0.31, overlap: 0.2 };

/// The overlap of terms from which two passages are built alike, and from which they are one.
const PARALLEL: f32 = 0.33;
const SAME_WORDS: f32 = 0.5;
/// How many other candidates may be closer to either than they are to each other.
const CLOSER_OTHERS: usize = 1;
/// A token that the earlier matches this much better is one that the later does not speak of.
const TOKEN_GAP: f32 = 0.45;

/// How well the later has to answer the query, for each sign of a change.
struct Needed {
    /// The share of what the earlier matched that it may lack.
    may_lack: f32,
    token_match: f32,
}

const REPORTED_CHANGE: Needed = Needed { may_lack: 0.75, token_match: 0.46 };
const NEW_VALUE: Needed = Needed { may_lack: 0.62, token_match: 0.46 };
const RIVAL_ANSWER: Needed = Needed { may_lack: 0.28, token_match: 0.55 };

struct Side<'a> {
    chunk: &'a Candidate<'a>,
    measured: &'a Measured,
    wording: &'a Wording,
}

pub(super) struct Pair<'a> {
    question: &'a Question<'a>,
    earlier: Side<'a>,
    later: Side<'a>,
    cosine: Option<f32>,
}

type Parts<'a> = (&'a Candidate<'a>, &'a Measured, &'a Wording);

impl<'a> Pair<'a> {
    pub(super) fn new(question: &'a Question<'a>, earlier: Parts<'a>, later: Parts<'a>) -> Self {
        let side = |(chunk, measured, wording)| Side { chunk, measured, wording };
        Self {
            question,
            cosine: cosine(question, earlier.0, later.0),
            earlier: side(earlier),
            later: side(later),
        }
    }

    pub(super) fn is_replacement(&self, others: &[Candidate<'_>]) -> bool {
        let (earlier, later) = (self.earlier.wording, self.later.wording);
        let says_the_same = earlier.terms == later.terms && earlier.is_negated == later.is_negated;
        if says_the_same || later.adds_to_something || !self.can_be_replaced() {
            return false;
        }
        let lacking = self.lacking();
        let is_restated = self.is(&RESTATED) && earlier.overlap(later) >= SAME_WORDS;
        let reports_change = later.reports_change && !(earlier.reports_change && is_restated);
        if self.is_about_something_else(lacking) && !(reports_change && self.keeps_the_subject()) {
            return false;
        }
        if is_restated {
            return lacking <= NEW_VALUE.may_lack;
        }
        let (needed, closeness) = if reports_change {
            (&REPORTED_CHANGE, if self.are_standing_notes() { &RELATED } else { &CLOSE })
        } else if !self.are_standing_notes() {
            return false;
        } else if self.values_differ() {
            (&NEW_VALUE, if self.is_query_specific() { &RELATED } else { &CLOSE })
        } else if self.is_query_specific() {
            (&RIVAL_ANSWER, if lacking > 0.0 { &RELATED } else { &LOOSELY_RELATED })
        } else {
            return false;
        };
        lacking <= needed.may_lack
            && self.answers(needed.token_match)
            && self.is(closeness)
            && is_whole(self.earlier.chunk)
            && is_whole(self.later.chunk)
            && self.are_counterparts(others)
    }

    fn values_differ(&self) -> bool {
        let (earlier, later) = (&self.earlier.wording.values, &self.later.wording.values);
        !earlier.is_empty() && !later.is_empty() && earlier != later
    }

    /// A query of one word says too little about what would answer it.
    fn is_query_specific(&self) -> bool {
        self.question.words.len() > 1 && self.question.sequence.len() > 1
    }

    fn is(&self, closeness: &Closeness) -> bool {
        self.cosine.map_or_else(
            || self.earlier.wording.overlap(self.later.wording) >= closeness.overlap,
            |cosine| cosine >= closeness.cosine,
        )
    }

    /// One project's note does not outdate another's, nor one person's words another's.
    fn can_be_replaced(&self) -> bool {
        let (earlier, later) = (self.earlier.chunk.memory, self.later.chunk.memory);
        earlier.project == later.project
            && (earlier.kind != Kind::Message || earlier.text.author == later.text.author)
            && (describes_a_state(earlier.kind) || earlier.kind == later.kind)
    }

    /// Both say how things are, rather than what happened, and did not arrive in one batch.
    fn are_standing_notes(&self) -> bool {
        let (earlier, later) = (self.earlier.chunk, self.later.chunk);
        describes_a_state(earlier.memory.kind)
            && describes_a_state(later.memory.kind)
            && earlier.asserted_at != later.asserted_at
    }

    /// The two are worded alike, but the later has something else in the place of a word that the
    /// query asks about, or of the subject that a value belongs to.
    fn is_about_something_else(&self, lacking: f32) -> bool {
        let (earlier, later) = (self.earlier.wording, self.later.wording);
        let is_swapped = |term: &Term| !later.terms.contains(term) && earlier.is_contrasted(*term, later);
        // In "is staging on 8081", the value is what may have changed.
        let asks_whether = self.question.words.first().is_some_and(|word| matches!(&**word, "is" | "are" | "does" | "do"));
        let swaps_what_is_asked = !asks_whether && self.question.sequence.iter().any(|(term, _)| is_swapped(term));
        let swaps_the_subject = self.values_differ() && !self.keeps_the_subject();
        earlier.overlap(later) >= PARALLEL && ((swaps_what_is_asked && (lacking > 0.0 || self.is(&NEARLY_RESTATED))) || (swaps_the_subject && earlier.has_frame_of(later)))
    }

    fn keeps_the_subject(&self) -> bool {
        self.earlier
            .wording
            .sequence
            .first()
            .is_some_and(|subject| self.later.wording.terms.contains(subject))
    }

    fn token_matches(&self) -> Option<(&[f32], &[f32])> {
        self.question.trusted_meaning()?;
        self.earlier
            .measured
            .token_matches
            .as_deref()
            .zip(self.later.measured.token_matches.as_deref())
    }

    fn answers(&self, token_match: f32) -> bool {
        match self.token_matches() {
            Some((_, later)) => self.question.over_tokens(later.iter().copied()) >= token_match,
            None => self.later.measured.bm25 > 0.0,
        }
    }

    /// The share of what the earlier matches of the query that the later does not.
    fn lacking(&self) -> f32 {
        let question = self.question;
        let (lacked, matched) = if let Some((earlier, later)) = self.token_matches() {
            let gaps = earlier
                .iter()
                .zip(later)
                .map(|(earlier, later)| f32::from(earlier - later > TOKEN_GAP));
            (
                question.over_tokens(gaps),
                question.over_tokens(earlier.iter().map(|earlier| f32::from(*earlier > TOKEN_GAP))),
            )
        } else {
            let matched = || {
                question
                    .sequence
                    .iter()
                    .filter(|(term, _)| self.earlier.chunk.terms.count(*term) > 0)
            };
            (
                matched().filter(|(term, _)| self.later.chunk.terms.count(*term) == 0).count()
                    as f32,
                matched().count() as f32,
            )
        };
        if matched > 0.0 { lacked / matched } else { 0.0 }
    }

    fn are_counterparts(&self, others: &[Candidate<'_>]) -> bool {
        let Some(between) = self.cosine else { return true };
        [self.earlier.chunk, self.later.chunk].into_iter().all(|side| {
            let rivals = others.iter().filter(|other| other.key != side.key);
            rivals
                .filter(|other| cosine(self.question, side, other) > Some(between + 0.01))
                .nth(CLOSER_OTHERS)
                .is_none()
        })
    }
}

fn cosine(question: &Question<'_>, a: &Candidate<'_>, b: &Candidate<'_>) -> Option<f32> {
    question.trusted_meaning()?.calibration.cosine(a.vector?, b.vector?)
}

/// A passage of a long text does not speak for the rest.
fn is_whole(chunk: &Candidate<'_>) -> bool {
    chunk.passage.len() == chunk.memory.text.content.trim().len()
}

fn describes_a_state(kind: Kind) -> bool {
    use Kind::{Agent, Decision, Fact, Observation, Pattern, Preference, Procedure, Snippet};
    matches!(
        kind,
        Fact | Decision | Procedure | Pattern | Preference | Observation | Snippet | Agent
    )
}
