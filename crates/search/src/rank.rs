//! Orders candidate chunks by the summed z-scores of BM25 and cosine.

use std::collections::HashSet;

use crate::MemoryKey;
use crate::bm25::{Corpus, WeightedTerm};
use crate::terms::TermCounts;

/// Below this, a passage that shares no word with the query is unrelated to it.
const RELATED_COSINE: f32 = 0.25;

pub struct Candidate<'a> {
    pub memory: MemoryKey,
    pub terms: &'a TermCounts,
    /// `None` until the chunk is embedded.
    pub cosine: Option<f32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ranked {
    /// Into the candidates.
    pub index: usize,
    pub score: f32,
    pub weak: bool,
}

/// The best chunk of each memory, best first.
pub fn rank(candidates: &[Candidate<'_>], query: &[WeightedTerm], corpus: &Corpus) -> Vec<Ranked> {
    let bm25: Vec<_> =
        candidates.iter().map(|chunk| Some(corpus.bm25(query, chunk.terms))).collect();
    let cosine: Vec<_> = candidates.iter().map(|chunk| chunk.cosine).collect();
    let mut ranked: Vec<_> = (z_scores(&bm25).zip(z_scores(&cosine)).enumerate())
        .map(|(index, (keyword, meaning))| Ranked {
            index,
            score: keyword + meaning,
            weak: bm25[index] <= Some(0.0) && cosine[index] < Some(RELATED_COSINE),
        })
        .collect();
    let memory = |hit: &Ranked| candidates[hit.index].memory;
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(memory(b).cmp(&memory(a))));
    let mut seen = HashSet::new();
    ranked.retain(|hit| seen.insert(memory(hit)));
    ranked
}

/// A missing value counts as average.
fn z_scores(values: &[Option<f32>]) -> impl Iterator<Item = f32> + '_ {
    let known = || values.iter().flatten();
    let count = known().count().max(1) as f32;
    let mean = known().sum::<f32>() / count;
    let deviation = (known().map(|x| (x - mean).powi(2)).sum::<f32>() / count).sqrt().max(1e-6);
    values.iter().map(move |value| value.map_or(0.0, |x| (x - mean) / deviation))
}
