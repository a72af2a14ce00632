//! Builds the indexes: from the stored keyword entries after a copy, or from the text itself.

use std::ops::RangeInclusive;

use lorekeep_search::keys::ChunkKey;
use lorekeep_types::Origin;

use crate::error::{Result, StoreError};
use crate::index::PreparedChunks;
use crate::insights::PreparedClaim;
use crate::transaction::Writer;

pub(super) const CHUNK_BATCH: i64 = 400;

impl Writer<'_> {
    /// Derives again all that is searched by: chunks, keyword entries and their counts, labels, totals
    /// and claims. Vectors are kept where a chunk is unchanged, unless `drop_vectors`. Returns the number
    /// of memories. An embedded store must then be opened anew.
    ///
    /// This analyses every text under the write lock, so no server may be using the store.
    pub fn reindex(&self, drop_vectors: bool) -> Result<usize> {
        self.budget.remove_limit();
        self.sql.clear_indexes()?;
        let resets = [
            "DELETE FROM term_counts",
            "DELETE FROM stale_entries",
            "DELETE FROM labels",
            "UPDATE projects SET chunks = 0, length = 0",
            "UPDATE chunks SET live = 0",
        ];
        self.sql.execute_all(&resets, &[])?;
        if drop_vectors {
            self.sql.execute("DELETE FROM vectors", &[])?;
        }
        let memories = self.sql.values("SELECT id FROM memories ORDER BY id", &[])?;
        self.each_memory(&memories, |record| {
            self.update_labels(None, &record)?;
            // The LLM's claims cannot be derived again, so they stay.
            let mut old = self.claims_of(record.key)?;
            old.retain(|old| old.claim.origin != Origin::Llm);
            let claims = PreparedClaim::all_of(self.codec, &record.memory);
            self.replace_claims(record.key, old, &claims)?;
            self.index_again(&record, Some(&PreparedChunks::new(self.codec, &record.memory.text)))?;
            record.memory.deleted_at.map_or(Ok(()), |_| self.retire_chunks(&record))
        })?;
        self.rebuild_totals()?;
        for first in (1..=self.last_chunk_id()?).step_by(CHUNK_BATCH as usize) {
            self.index_vectors(first..=first + CHUNK_BATCH - 1)?;
        }
        if let Some(model) = self.adopted_model()? {
            self.enqueue_unembedded(model, 0..i64::MAX)?;
        }
        Ok(memories.len())
    }

    pub(super) fn last_chunk_id(&self) -> Result<i64> {
        self.sql.value("SELECT COALESCE(MAX(id), 0) FROM chunks", &[])
    }

    /// Indexes chunks that were copied from another store.
    pub(super) fn index_copied_chunks(&self, ids: RangeInclusive<i64>) -> Result<()> {
        let chunks = self.live_chunks(ids.clone().map(ChunkKey))?;
        let records = self.memories(chunks.iter().map(|chunk| chunk.memory))?;
        for chunk in &chunks {
            let record = records.iter().find(|record| record.key == chunk.memory);
            let record = record.ok_or(StoreError::Damaged("a chunk's memory"))?;
            self.add_uncounted_entry(record, chunk)?;
        }
        self.index_vectors(ids)
    }
}
