//! Builds the indexes: from the stored keyword entries after a copy, or from the text itself.

use std::ops::RangeInclusive;

use lorekeep_search::ChunkKey;

use crate::sql::{IndexChange, params};
use crate::vectors::read_vector;
use crate::{ModelKey, Result, StoreError, Writer};

impl Writer<'_> {
    /// Derives again all that is searched by: chunks, keyword entries and their counts, labels and
    /// claims. Vectors are kept where a chunk is unchanged, unless `drop_vectors`. Returns the number
    /// of memories. An embedded store must then be opened anew.
    pub fn reindex(&self, drop_vectors: bool) -> Result<usize> {
        self.budget.lift();
        self.sql.clear_indexes()?;
        let resets = [
            "DELETE FROM term_counts",
            "DELETE FROM stale_entries",
            "DELETE FROM labels",
            "UPDATE projects SET chunks = 0, length = 0",
            "UPDATE chunks SET live = 0",
        ];
        resets
            .into_iter()
            .chain(drop_vectors.then_some("DELETE FROM vectors"))
            .try_for_each(|sql| self.sql.execute(sql, &[]))?;
        let memories = self.sql.memory_keys("SELECT id FROM memories ORDER BY id", &[])?;
        self.each_memory(&memories, |record| {
            self.update_labels(None, &record)?;
            self.reread_claims(&record)?;
            self.index_again(&record)?;
            record.memory.deleted_at.map_or(Ok(()), |_| self.retire_chunks(&record))
        })?;
        let last: i64 =
            self.sql.one("SELECT COALESCE(MAX(id), 0) FROM chunks", &[], |mut row| row.int())?;
        (1..=last).step_by(400).try_for_each(|first| self.index_vectors(first..=first + 399))?;
        if let Some(model) = self.adopted_model()? {
            self.enqueue_unembedded(model, 0..i64::MAX)?;
        }
        Ok(memories.len())
    }

    pub(crate) fn index_chunks(&self, ids: RangeInclusive<i64>) -> Result<()> {
        let chunks = self.chunks(ids.clone().map(ChunkKey))?;
        let records = self.memories(chunks.iter().map(|chunk| chunk.memory))?;
        for chunk in &chunks {
            let record = records.iter().find(|record| record.key == chunk.memory);
            self.add_uncounted_entry(
                record.ok_or(StoreError::Damaged("a chunk's memory"))?,
                chunk,
            )?;
        }
        self.index_vectors(ids)
    }

    fn index_vectors(&self, chunks: RangeInclusive<i64>) -> Result<()> {
        let vectors = self.sql.all(
            "SELECT model_id, chunk_id, vector FROM vectors WHERE chunk_id BETWEEN ?1 AND ?2",
            params![*chunks.start(), *chunks.end()],
            |mut row| {
                let (model, chunk) = (ModelKey(row.int()?), ChunkKey(row.int()?));
                Ok(IndexChange::AddVector {
                    model,
                    chunk,
                    vector: read_vector(self.codec, &mut row)?,
                })
            },
        )?;
        vectors.into_iter().try_for_each(|change| self.sql.index(change))
    }
}
