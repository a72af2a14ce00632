//! Gathers the chunks worth ranking, by keyword and by vector.

use std::collections::{BTreeSet, HashMap};

use lorekeep_models::Embedding;
use lorekeep_search::{
    Candidate, ChunkKey, Corpus, MemoryKey, Quantized, Query, Ranked, WeightedTerm,
    best_by_keyword, focus, weigh,
};
use lorekeep_store::{Candidates, ModelKey, ProjectKey, Reader, Record, StoredChunk};
use lorekeep_types::{Hit, Result};

use super::hit;

const FROM_EACH_INDEX: usize = 100;
/// The commonest terms are skipped once the rarer ones have used this up.
const POSTINGS_BUDGET: usize = 20_000;

pub(super) struct Pool {
    pub(super) corpus: Corpus,
    pub(super) terms: Vec<WeightedTerm>,
    chunks: Vec<StoredChunk>,
    cosines: HashMap<ChunkKey, f32>,
    records: HashMap<MemoryKey, Record>,
}

impl Pool {
    pub(super) fn gather(
        reader: &Reader<'_>,
        candidates: &Candidates<'_>,
        projects: Option<&[ProjectKey]>,
        query: &Query,
        meaning: Option<&(ModelKey, Embedding)>,
        limit: usize,
    ) -> Result<Self> {
        let wanted = FROM_EACH_INDEX.max(limit);
        let corpus = reader.corpus(projects)?;
        let terms = query.terms();
        let terms = weigh(&terms, &reader.frequencies(&terms, projects)?, &corpus);
        let (mut postings, mut budget) = (Vec::new(), POSTINGS_BUDGET);
        for term in terms.iter().filter(|term| term.chunks > 0) {
            let found = candidates.postings(term.term, budget)?;
            budget -= found.len();
            postings.push((*term, found));
        }
        let mut keys = BTreeSet::from_iter(best_by_keyword(&postings, &corpus, wanted));
        let mut cosines = HashMap::new();
        if let Some((model, embedding)) = meaning {
            let vector = Quantized::new(&embedding.vector);
            keys.extend(
                candidates.nearest(*model, &vector, wanted)?.into_iter().map(|(chunk, _)| chunk),
            );
            let vectors = reader.vectors(*model, &Vec::from_iter(keys.iter().copied()))?;
            cosines.extend(
                vectors.iter().filter_map(|(chunk, other)| Some((*chunk, vector.cosine(other)?))),
            );
        }
        let chunks = reader.chunks(keys)?;
        let records = reader.memories(chunks.iter().map(|chunk| chunk.memory))?;
        let records = records.into_iter().map(|record| (record.key, record)).collect();
        Ok(Self { corpus, terms, chunks, cosines, records })
    }

    pub(super) fn candidates(&self) -> Vec<Candidate<'_>> {
        let chunks = self.chunks.iter();
        chunks
            .map(|chunk| Candidate {
                memory: chunk.memory,
                terms: &chunk.terms,
                cosine: self.cosines.get(&chunk.key).copied(),
            })
            .collect()
    }

    pub(super) fn hit(&self, ranked: &Ranked) -> Option<Hit> {
        let chunk = self.chunks.get(ranked.index)?;
        let hit = hit::showing(&self.records.get(&chunk.memory)?.memory, chunk.span.clone());
        Some(Hit {
            score: ranked.score,
            weak: ranked.weak,
            focus: focus(&hit.excerpt, &self.terms),
            ..hit
        })
    }
}
