//! How two memories stand to each other when no query says what matters about them.

use lorekeep_types::{Kind, Relation};

use super::evidence::{NOTE_BYTES, describes_a_state};
use super::subject::have_rival_headings;
use super::wording::Wording;
use crate::rank::candidate::Candidate;

/// These thresholds apply to a cosine, or to the share of terms in common.
const ALIKE: f32 = 0.7;
const RESTATED: f32 = 0.8;
/// This is enough when the later reports a change, or gives another amount of the same thing.
const SAME_SUBJECT: f32 = 0.5;
/// The overlap of terms from which two passages are one statement with a part swapped.
const PARALLEL: f32 = 0.5;

/// Returns the relation and the similarity, or `None` if the two have too little in common.
pub fn relation(
    earlier: &Candidate<'_>,
    later: &Candidate<'_>,
    cosine: Option<f32>,
) -> Option<(Relation, f32)> {
    let similarity = earlier.terms.overlap(later.terms).max(cosine.unwrap_or(0.0)).min(1.0);
    let may_conflict = similarity >= SAME_SUBJECT && can_conflict(earlier, later);
    let conflict = if may_conflict { conflict(earlier, later, similarity) } else { None };
    let relation = conflict.or((similarity >= ALIKE).then_some(Relation::Related))?;
    Some((relation, similarity))
}

fn can_conflict(earlier: &Candidate<'_>, later: &Candidate<'_>) -> bool {
    let (old, new) = (earlier.memory, later.memory);
    let are_comparable = match (old.kind, new.kind) {
        (Kind::Task, Kind::Task) | (Kind::Issue, Kind::Issue) => true,
        (old, new) => describes_a_state(old) && describes_a_state(new),
    };
    // A passage does not speak for a long text.
    let are_short = old.text.content.len().max(new.text.content.len()) <= NOTE_BYTES;
    are_comparable
        && old.text.path == new.text.path
        && (are_short || old.text.content.trim() == new.text.content.trim())
}

fn conflict(earlier: &Candidate<'_>, later: &Candidate<'_>, similarity: f32) -> Option<Relation> {
    let (old, new) = (Wording::of(earlier), Wording::of(later));
    if old.words == new.words {
        return Some(Relation::Duplicate);
    }
    let reports_change = new.reports_change && !old.reports_change;
    let are_rivals = have_rival_headings(earlier, later) || new.names_another_subject_than(&old);
    if new.adds_to(&old) || (are_rivals && !reports_change) {
        return None;
    }
    let keeps_the_subject = old.opens_with_a_term_of(&new) || new.opens_with_a_term_of(&old);
    let is_parallel = old.overlap(&new) >= PARALLEL;
    let is_negated =
        is_parallel && (old.is_negative() != new.is_negative()) != old.has_an_opposite_in(&new);
    let swaps_a_name = !old.labels.is_subset(&new.labels) && !new.labels.is_subset(&old.labels);
    let swaps_a_part = swaps_a_name || (is_parallel && old.ends_otherwise_than(&new));
    let disputes_a_value = new.disputes_a_value_of(&old);
    let differs = disputes_a_value || new.has_other_values_than(&old) || is_negated || swaps_a_part;
    let is_contradiction = if keeps_the_subject {
        reports_change || disputes_a_value || (differs && (similarity >= ALIKE || is_parallel))
    } else {
        (reports_change && is_parallel) || (is_negated && old.opens_with_a_polar_word(&new))
    };
    if is_contradiction && describes_a_state(earlier.memory.kind) {
        return Some(Relation::Contradiction);
    }
    // "Staging runs nightly" and "Production runs nightly" both hold.
    let swaps_the_subject = !keeps_the_subject && old.has_frame_of(&new);
    (similarity.max(old.overlap(&new)) >= RESTATED && !differs && !swaps_the_subject)
        .then_some(Relation::Duplicate)
}
