//! Holds the chunks that are being ranked or compared, with their memories and vectors.

use std::collections::{HashMap, HashSet};

use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Candidate, Posting, WeightedTerm};
use lorekeep_search::text::cues_of;
use lorekeep_store::{Candidates, ChunkVectors, ModelKey, Reader, Record, StoredChunk};
use lorekeep_types::Result;

#[derive(Default)]
pub(crate) struct Pool {
    model: Option<ModelKey>,
    /// Every chunk's memory is in `records`.
    chunks: Vec<StoredChunk>,
    records: HashMap<MemoryKey, Record>,
    vectors: HashMap<ChunkKey, ChunkVectors>,
}

impl Pool {
    pub(crate) fn new(model: Option<ModelKey>) -> Self {
        Self { model, ..Self::default() }
    }

    /// The chunks of these memories will be read as of these versions.
    pub(crate) fn with_versions(mut self, versions: Vec<Record>, chunks: &[StoredChunk]) -> Self {
        let wanted: HashSet<_> = chunks.iter().map(|chunk| chunk.memory).collect();
        let versions = versions.into_iter().filter(|version| wanted.contains(&version.key));
        self.records.extend(versions.map(|version| (version.key, version)));
        self
    }

    /// Whether the pool is for this model, and a later snapshot has the same versions of its memories.
    pub(crate) fn is_current(
        &self,
        candidates: &Candidates<'_>,
        model: Option<ModelKey>,
    ) -> Result<bool> {
        Ok(self.model == model && candidates.still_has(self.records.values())?)
    }

    pub(crate) fn chunk_keys(&self) -> HashSet<ChunkKey> {
        self.chunks.iter().map(|chunk| chunk.key).collect()
    }

    pub(crate) fn memories(&self) -> impl Iterator<Item = MemoryKey> {
        self.records.keys().copied()
    }

    pub(crate) fn get(&self, memory: MemoryKey) -> Option<&Record> {
        self.records.get(&memory)
    }

    /// New chunks go at the end, so earlier indexes stay valid.
    pub(crate) fn add(&mut self, reader: &Reader<'_>, mut chunks: Vec<StoredChunk>) -> Result<()> {
        let mut seen = self.chunk_keys();
        chunks.retain(|chunk| seen.insert(chunk.key));
        let memories = chunks.iter().map(|chunk| chunk.memory);
        let records = reader.memories(memories.filter(|key| !self.records.contains_key(key)))?;
        self.records.extend(records.into_iter().map(|record| (record.key, record)));
        chunks.retain(|chunk| self.records.contains_key(&chunk.memory));
        self.chunks.extend(chunks);
        self.read_missing_vectors(reader)
    }

    pub(crate) fn read_missing_vectors(&mut self, reader: &Reader<'_>) -> Result<()> {
        let keys = self.chunks.iter().map(|chunk| chunk.key);
        let missing = Vec::from_iter(keys.filter(|key| !self.vectors.contains_key(key)));
        if let Some(model) = self.model.filter(|_| !missing.is_empty()) {
            self.vectors.extend(reader.chunk_vectors(model, &missing)?);
        }
        Ok(())
    }

    pub(crate) fn candidates(&self) -> Vec<Candidate<'_>> {
        (0..self.chunks.len()).map(|index| self.candidate(index)).collect()
    }

    pub(crate) fn candidate(&self, index: usize) -> Candidate<'_> {
        let chunk = &self.chunks[index];
        let (record, vectors) = (&self.records[&chunk.memory], self.vectors.get(&chunk.key));
        Candidate {
            key: record.key,
            memory: &record.memory,
            place: record.place,
            asserted_at: record.asserted_at,
            passage: record.memory.text.content.get(chunk.span.clone()).unwrap_or_default(),
            cues: cues_of(&record.memory.text, &chunk.span),
            terms: &chunk.terms,
            vector: vectors.map(|own| &own.vector),
            tokens: vectors.map(|own| &own.tokens).filter(|tokens| !tokens.0.is_empty()),
        }
    }

    pub(crate) fn record(&self, index: usize) -> &Record {
        &self.records[&self.chunks[index].memory]
    }

    pub(crate) fn span(&self, index: usize) -> std::ops::Range<usize> {
        self.chunks[index].span.clone()
    }
}

/// The commonest terms are skipped once the rarer ones have used up the budget.
pub(crate) fn postings_of(
    candidates: &Candidates<'_>,
    rarest_first: &[WeightedTerm],
    mut budget: usize,
) -> Result<Vec<(WeightedTerm, Vec<Posting>)>> {
    let known = Vec::from_iter(rarest_first.iter().filter(|term| term.chunks > 0).copied());
    let mut postings = Vec::new();
    while budget > 0 && postings.len() < known.len() {
        // The terms that are sure to fit the budget together are read together.
        let (rest, mut total) = (&known[postings.len()..], 0);
        let fits = |term: &&WeightedTerm| {
            total += term.chunks;
            total <= budget as u64
        };
        let batch = &rest[..rest.iter().take_while(fits).count().max(1)];
        let found = candidates
            .postings_of_each(&Vec::from_iter(batch.iter().map(|own| own.term)), budget)?;
        budget = budget.saturating_sub(found.iter().map(Vec::len).sum());
        postings.extend(found);
    }
    postings.resize(known.len(), Vec::new());
    Ok(known.into_iter().zip(postings).collect())
}

#[cfg(test)]
impl Pool {
    pub(crate) fn of(records: Vec<Record>, chunks: Vec<StoredChunk>) -> Self {
        let records = records.into_iter().map(|record| (record.key, record)).collect();
        Self { records, chunks, ..Self::default() }
    }
}
