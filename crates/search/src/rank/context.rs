//! What surrounds a chunk: the rest of its memory, the messages beside it, and its whole thread.

use std::collections::{BTreeSet, HashSet};

use super::bm25::{Place, Posting, WeightedTerm};
use crate::keys::MemoryKey;

/// Messages on each side that make up the window.
pub const WINDOW: u32 = 2;

/// Where in the searched memories each of the query's terms occurs.
pub(super) struct Surroundings(Vec<Occurrences>);

struct Occurrences {
    idf: f32,
    by_memory: HashSet<MemoryKey>,
    by_place: BTreeSet<Place>,
}

impl Surroundings {
    pub(super) fn new(postings: &[(WeightedTerm, Vec<Posting>)]) -> Self {
        let gather = |(term, postings): &(WeightedTerm, Vec<Posting>)| {
            let mut found =
                Occurrences { idf: term.idf, by_memory: HashSet::new(), by_place: BTreeSet::new() };
            for posting in postings {
                match posting.place {
                    Some(place) => found.by_place.insert(place),
                    None => found.by_memory.insert(posting.memory),
                };
            }
            found
        };
        Self(postings.iter().map(gather).collect())
    }

    /// Keyword score of the messages around `place`, or of a whole memory that has none.
    pub(super) fn window(&self, memory: MemoryKey, place: Option<Place>) -> f32 {
        let count = |found: &Occurrences| match place {
            Some(place) => found.messages(
                place,
                place.position.saturating_sub(WINDOW),
                place.position.saturating_add(WINDOW),
            ),
            None => found.by_memory.contains(&memory).into(),
        };
        self.0.iter().map(|found| found.idf * saturate(count(found))).sum()
    }

    /// Keyword score of the whole thread.
    pub(super) fn thread(&self, place: Place) -> f32 {
        self.0.iter().map(|found| found.idf * saturate(found.messages(place, 0, u32::MAX))).sum()
    }
}

impl Occurrences {
    fn messages(&self, place: Place, first: u32, last: u32) -> f32 {
        self.by_place
            .range(Place { position: first, ..place }..=Place { position: last, ..place })
            .count() as f32
    }
}

fn saturate(count: f32) -> f32 {
    2.2 * count / (count + 1.2)
}
