//! What surrounds a chunk: the rest of its memory, the messages beside it, and its whole thread.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::bm25::{Place, Posting, WeightedTerm};
use super::candidate::Candidate;
use super::question::Question;
use crate::keys::MemoryKey;

/// A message's window is this many messages on each side of it.
pub const WINDOW: u32 = 2;
/// Looking this many messages back and ahead takes in the whole thread.
pub(super) const THREAD: u32 = u32::MAX;

pub(super) struct Context<'a> {
    pub(super) question: &'a Question<'a>,
    pub(super) chunks: &'a [Candidate<'a>],
    at_place: BTreeMap<Place, Vec<usize>>,
    terms: Vec<Occurrences>,
}

/// Where one of the query's terms occurs in the candidates' memories and threads.
#[derive(Default)]
struct Occurrences {
    idf: f32,
    by_memory: FxHashSet<MemoryKey>,
    by_place: BTreeSet<Place>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        question: &'a Question<'a>,
        chunks: &'a [Candidate<'a>],
        postings: &[(WeightedTerm, Vec<Posting>)],
    ) -> Self {
        let mut at_place = BTreeMap::<Place, Vec<usize>>::new();
        for (index, chunk) in chunks.iter().enumerate() {
            if let Some(place) = chunk.place {
                at_place.entry(place).or_default().push(index);
            }
        }
        let memories = FxHashSet::from_iter(chunks.iter().map(|chunk| chunk.key));
        let threads = FxHashSet::from_iter(at_place.keys().map(|place| place.thread));
        let gather = |(term, postings): &(WeightedTerm, Vec<Posting>)| {
            let mut found = Occurrences { idf: term.idf, ..Occurrences::default() };
            for posting in postings {
                match posting.place {
                    Some(place) => threads.contains(&place.thread) && found.by_place.insert(place),
                    None => {
                        memories.contains(&posting.memory) && found.by_memory.insert(posting.memory)
                    }
                };
            }
            found
        };
        Self { question, chunks, at_place, terms: postings.iter().map(gather).collect() }
    }

    /// The candidates from `back` messages before `place` to `ahead` after it.
    pub(super) fn near(&self, place: Place, back: u32, ahead: u32) -> impl Iterator<Item = usize> {
        self.at_place.range(around(place, back, ahead)).flat_map(|(_, chunks)| chunks).copied()
    }

    /// The candidates that are in the message before this chunk and ask something.
    pub(super) fn question_before(&self, chunk: &Candidate<'_>) -> impl Iterator<Item = usize> {
        let before =
            chunk.place.and_then(|at| Some(Place { position: at.position.checked_sub(1)?, ..at }));
        let chunks = before.into_iter().flat_map(|place| self.near(place, 0, 0));
        chunks.filter(|other| self.chunks[*other].passage.contains(['?', '？']))
    }

    /// The keyword score of the messages up to `distance` away, or of a whole memory with no thread.
    pub(super) fn keywords(&self, chunk: &Candidate<'_>, distance: u32) -> f32 {
        let count = |found: &Occurrences| match chunk.place {
            Some(place) => found.by_place.range(around(place, distance, distance)).count() as f32,
            None => found.by_memory.contains(&chunk.key).into(),
        };
        self.terms.iter().map(|found| found.idf * saturate(count(found))).sum()
    }
}

fn around(place: Place, back: u32, ahead: u32) -> RangeInclusive<Place> {
    let at = |position| Place { position, ..place };
    at(place.position.saturating_sub(back))..=at(place.position.saturating_add(ahead))
}

fn saturate(count: f32) -> f32 {
    2.2 * count / (count + 1.2)
}
