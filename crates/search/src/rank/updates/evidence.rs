//! Whether a later passage replaces an earlier one, as an answer to the query.
//!
//! Being related is not enough, since most notes on a subject add to each other. The later must
//! say nearly the same with a difference, or else be the earlier's closest counterpart and answer
//! the same question. The more plainly it reports a change, the less of the query it has to cover.

use lorekeep_types::Kind;

use super::pair::{Closeness, Pair};
use super::subject::have_rival_headings;
use crate::rank::candidate::Candidate;

const RESTATED: Closeness = Closeness { cosine: 0.85, overlap: 0.5 };
const VERY_CLOSE: Closeness = Closeness { cosine: 0.65, overlap: 0.3 };
const CLOSE: Closeness = Closeness { cosine: 0.55, overlap: 0.3 };
const RELATED: Closeness = Closeness { cosine: 0.39, overlap: 0.2 };
const LOOSELY_RELATED: Closeness = Closeness { cosine: 0.31, overlap: 0.2 };

/// How well the later has to answer the query.
struct Needed {
    /// The share of what the earlier matched that it may lack.
    may_lack: f32,
    token_match: f32,
}

const REPORTED_CHANGE: Needed = Needed { may_lack: 0.75, token_match: 0.46 };
const NEW_VALUE: Needed = Needed { may_lack: 0.62, token_match: 0.46 };
const RIVAL_ANSWER: Needed = Needed { may_lack: 0.28, token_match: 0.55 };

/// A passage of a longer text than this does not speak for it.
pub(super) const NOTE_BYTES: usize = 1500;

impl Pair<'_> {
    pub(super) fn is_replacement(&self, others: &[Candidate<'_>]) -> bool {
        let (earlier, later) = (&self.earlier.wording, &self.later.wording);
        if earlier.words == later.words || later.adds_to(earlier) || !self.can_be_replaced() {
            return false;
        }
        let is_restated = self.is(&RESTATED) && earlier.overlap(later) >= RESTATED.overlap;
        let reports_change = later.reports_change && !(earlier.reports_change && is_restated);
        if self.lacks_what_is_named()
            || (self.swaps_the_subject() && !(reports_change && self.keeps_the_first_word()))
        {
            return false;
        }
        if is_restated {
            return self.lacking() <= NEW_VALUE.may_lack
                && (reports_change || !have_rival_headings(self.earlier.chunk, self.later.chunk));
        }
        self.bar(reports_change).is_some_and(|(needed, closeness)| {
            self.lacking() <= needed.may_lack
                && self.later_answers(needed.token_match)
                && self.is(closeness)
                && self.are_counterparts(others)
        })
    }

    /// Returns what the pair has to reach, or `None` if there are too few signs of a change.
    fn bar(&self, reports_change: bool) -> Option<(&'static Needed, &'static Closeness)> {
        // A query of one word says too little about what would answer it.
        let is_specific = self.question.words.len() > 1 && self.question.sequence.len() > 1;
        let is_complete = self.lacking() == 0.0;
        Some(match (reports_change, self.are_state_notes()) {
            // With tokens, "moved" can be seen to answer "live" but not "like".
            (true, _) if self.share_only_a_name() && self.token_matches().is_some() => {
                (&RIVAL_ANSWER, &CLOSE)
            }
            (true, _) if self.share_only_a_name() => (&REPORTED_CHANGE, &VERY_CLOSE),
            (true, true) => (&REPORTED_CHANGE, &RELATED),
            (true, false) => (&RIVAL_ANSWER, &CLOSE),
            (false, true) if self.later.wording.disputes_a_value_of(&self.earlier.wording) => {
                (&NEW_VALUE, if is_specific { &RELATED } else { &CLOSE })
            }
            (false, true) if is_specific => {
                (&RIVAL_ANSWER, if is_complete { &LOOSELY_RELATED } else { &RELATED })
            }
            (false, _) => return None,
        })
    }

    /// One project's or file's note does not outdate another's, nor one person's words another's.
    fn can_be_replaced(&self) -> bool {
        let (earlier, later) = (self.earlier.chunk.memory, self.later.chunk.memory);
        earlier.project == later.project
            && earlier.text.path == later.text.path
            && (earlier.kind != Kind::Message || earlier.text.author == later.text.author)
            && (describes_a_state(earlier.kind)
                || (earlier.kind == later.kind && earlier.kind != Kind::Event))
    }

    /// Both are notes that say how things are, rather than what happened, and they did not arrive in
    /// one batch.
    fn are_state_notes(&self) -> bool {
        let is_note = |chunk: &Candidate<'_>| {
            describes_a_state(chunk.memory.kind) && chunk.memory.text.content.len() <= NOTE_BYTES
        };
        let (earlier, later) = (self.earlier.chunk, self.later.chunk);
        is_note(earlier) && is_note(later) && earlier.asserted_at != later.asserted_at
    }
}

pub(super) fn describes_a_state(kind: Kind) -> bool {
    use Kind::{Agent, Decision, Fact, Observation, Pattern, Preference, Procedure, Snippet};
    matches!(
        kind,
        Fact | Decision | Procedure | Pattern | Preference | Observation | Snippet | Agent
    )
}
