//! Signs that two hits, however alike, are about different things.

use std::collections::HashSet;

use super::pair::{Closeness, Pair};
use super::wording::headings;
use crate::language::english::changes::YES_NO_OPENERS;
use crate::language::is_among;
use crate::rank::candidate::Candidate;
use crate::text::{Role, Term, analyse};

/// Passages this close are one statement, but for a word that matters.
const NEARLY_RESTATED: Closeness = Closeness { cosine: 0.8, overlap: 0.6 };
/// The overlap of terms from which two passages are built alike.
const PARALLEL: f32 = 0.33;
/// "Postgres" names what "PostgreSQL" does.
const SAME_NAME_LETTERS: usize = 6;

impl Pair<'_> {
    /// The later lacks a name, number, identifier or heading that the query and the earlier share.
    pub(super) fn lacks_what_is_named(&self) -> bool {
        let (question, earlier, later) = (self.question, self.earlier, self.later);
        let is_named = |word: &&String| {
            let is_a_name =
                question.names.contains(*word) || word.contains(['_', '.', '/', '+', '#']);
            earlier.wording.labels.contains(*word)
                || (is_a_name && earlier.wording.words.contains(word))
        };
        let later_has = |word: &String| {
            let is_short_for = |other: &String| {
                !other.contains(char::is_numeric)
                    && other.len() >= SAME_NAME_LETTERS
                    && word.starts_with(other.as_str())
            };
            let mut parts = analyse(word).into_iter().filter(|token| token.role != Role::Stop);
            parts.all(|part| later.chunk.terms.count(part.term) > 0)
                || later.wording.words.iter().any(is_short_for)
        };
        self.words_that_pick_the_subject().iter().filter(is_named).any(|word| !later_has(word))
    }

    /// The two are worded alike, but the later has something else in the place of a word that the
    /// query asks about, or of the subject that a value belongs to.
    pub(super) fn swaps_the_subject(&self) -> bool {
        let (earlier, later) = (&self.earlier.wording, &self.later.wording);
        let is_swapped =
            |term: Term| !later.terms.contains(&term) && earlier.is_contrasted(term, later);
        let mut asked = self.words_that_pick_the_subject().iter().flat_map(|word| analyse(word));
        let swaps_what_is_asked = asked.any(|token| is_swapped(token.term))
            && (self.lacking() > 0.0 || self.is(&NEARLY_RESTATED));
        let swaps_the_owner = later.has_other_values_than(earlier)
            && !self.keeps_the_first_word()
            && earlier.has_frame_of(later);
        earlier.overlap(later) >= PARALLEL && (swaps_what_is_asked || swaps_the_owner)
    }

    pub(super) fn keeps_the_first_word(&self) -> bool {
        self.earlier.wording.opens_with_a_term_of(&self.later.wording)
    }

    /// "Mira likes tea" and "Mira moved to Graz" share only a name.
    pub(super) fn share_only_a_name(&self) -> bool {
        let words = self.later.chunk.passage.split_whitespace();
        let capitalised = words.filter(|word| word.starts_with(char::is_uppercase));
        let names: Vec<_> = capitalised.flat_map(analyse).map(|token| token.term).collect();
        let mut shared = self.earlier.wording.terms.intersection(&self.later.wording.terms);
        shared.all(|term| names.contains(term))
    }

    /// In "is staging on 8081", the last word is a guess at the answer, which may have changed.
    fn words_that_pick_the_subject(&self) -> &[String] {
        match &self.question.words[..] {
            [first, between @ .., _] if is_among(first, YES_NO_OPENERS) => between,
            all => all,
        }
    }
}

/// Headings are rivals if each has a word, in its title or tags, that the other lacks.
pub(super) fn have_rival_headings(earlier: &Candidate<'_>, later: &Candidate<'_>) -> bool {
    let [earlier, later] = [earlier, later].map(|chunk| HashSet::<_>::from_iter(headings(chunk)));
    !earlier.is_subset(&later) && !later.is_subset(&earlier)
}
