//! The checks that what rules have made up must pass before it is shown.

use itertools::Itertools;
use lorekeep_types::{Claim, Origin};

use super::stems::ContentStems;

const MAX_OBJECT_WORDS: usize = 7;
/// A statement must be about this share of the sentence that it was read from.
const MIN_SHARE_OF_SENTENCE: f32 = 0.4;
/// Notes that have only a name in common share fewer of their words than this.
const MIN_SHARED_WORDS: f32 = 0.17;

/// A long object has mostly swallowed another clause, and a small part of a sentence has mostly lost
/// what qualifies it.
pub fn is_precise(claim: &Claim) -> bool {
    claim.origin != Origin::Rules
        || (claim.object.split_whitespace().count() <= MAX_OBJECT_WORDS
            && !claim.object.contains(", ")
            && claim.statement().len() as f32 >= MIN_SHARE_OF_SENTENCE * claim.quote.len() as f32)
}

/// Whether the notes of a digest are about one subject.
pub fn is_coherent<'a>(notes: impl Iterator<Item = &'a str>) -> bool {
    let notes = notes.map(ContentStems::of).collect_vec();
    let shares = notes
        .iter()
        .tuple_combinations()
        .map(|(a, b)| (a.share_in(b) + b.share_in(a)) / 2.0)
        .collect_vec();
    shares.iter().sum::<f32>() >= MIN_SHARED_WORDS * shares.len() as f32
}
