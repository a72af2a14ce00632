//! Keyword scoring from our own counts, so that every database ranks alike.

use std::collections::{BinaryHeap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::keys::{ChunkKey, MemoryKey};
use crate::text::{Term, TermCounts, analyse};

const K1: f32 = 1.2;
/// This is lower than the usual 0.75: chunks are bounded, and a short one is rarely the better
/// answer.
const B: f32 = 0.4;

/// Totals over the projects being searched.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Corpus {
    pub chunks: u64,
    /// The sum of the chunks' lengths.
    pub length: u64,
}

impl Corpus {
    pub(crate) fn idf(&self, chunks_with_term: u64) -> f32 {
        let (all, with) = (self.chunks.max(chunks_with_term) as f32, chunks_with_term as f32);
        (1.0 + (all - with + 0.5) / (with + 0.5)).ln()
    }

    fn saturate(&self, count: f32, length: u16) -> f32 {
        let average = (self.length as f32 / self.chunks.max(1) as f32).max(1.0);
        count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * f32::from(length) / average))
    }

    pub fn bm25(&self, query: &[WeightedTerm], chunk: &TermCounts) -> f32 {
        let score = |term: &WeightedTerm| {
            term.idf * self.saturate(chunk.count(term.term).into(), chunk.length())
        };
        query.iter().map(score).sum()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WeightedTerm {
    pub term: Term,
    /// How many chunks have it.
    pub chunks: u64,
    pub idf: f32,
}

/// Weighs a query's terms, rarest first.
pub fn weigh_terms(
    terms: &[Term],
    frequencies: &HashMap<Term, u64>,
    corpus: &Corpus,
) -> Vec<WeightedTerm> {
    let weigh = |&term| {
        let chunks = frequencies.get(&term).copied().unwrap_or(0);
        WeightedTerm { term, chunks, idf: corpus.idf(chunks) }
    };
    terms.iter().map(weigh).sorted_by_key(|term| term.chunks).collect()
}

/// Where a message stands in its conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub thread: i64,
    pub position: u32,
}

/// A posting is an entry in the list of chunks that have some term.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Posting {
    pub chunk: ChunkKey,
    pub memory: MemoryKey,
    pub place: Option<Place>,
    pub at: Timestamp,
    pub length: u16,
}

/// The best chunk of each of the best `limit` memories, judged only by which terms it has.
pub fn best_by_keyword(
    postings: &[(WeightedTerm, Vec<Posting>)],
    corpus: &Corpus,
    limit: usize,
    admit: impl Fn(&Posting) -> bool,
) -> Vec<ChunkKey> {
    let room = postings.iter().map(|(_, postings)| postings.len()).sum();
    let mut scores = FxHashMap::with_capacity_and_hasher(room, Default::default());
    for (term, postings) in postings {
        for posting in postings.iter().filter(|posting| admit(posting)) {
            *scores.entry((posting.chunk, posting.memory)).or_insert(0.0) +=
                term.idf * corpus.saturate(1.0, posting.length);
        }
    }
    // Few are wanted of many, so a heap sorts only those. Scores are positive, and so are in the order of their bits.
    let mut heap =
        BinaryHeap::from_iter(scores.into_iter().map(|(keys, score)| (f32::to_bits(score), keys)));
    let best = std::iter::from_fn(|| heap.pop()).unique_by(|(_, (_, memory))| *memory);
    best.take(limit).map(|(_, (chunk, _))| chunk).collect()
}

/// Finds where the rarest of the query's terms stands in `passage`, or its start if none does.
pub fn focus(passage: &str, rarest_first: &[WeightedTerm]) -> usize {
    let tokens = analyse(passage);
    let found =
        rarest_first.iter().find_map(|term| tokens.iter().find(|token| token.term == term.term));
    found.map_or(0, |token| token.span.start)
}
