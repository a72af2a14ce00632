//! Vectors, kept by the model that made them so that two models' are never compared.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Quantized, TokenSigns};

use crate::error::{Result, StoreError};
use crate::model::ModelKey;
use crate::sql::{IndexChange, Row, params, row_ids};
use crate::transaction::{REMOVAL_COST, Reader, Store, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct ChunkVectors {
    pub vector: Quantized,
    /// This is empty for a model that gives no token vectors.
    pub tokens: TokenSigns,
}

/// The setting that holds the key of the model which was adopted last.
const ADOPTED: &str = "adopted_model";

impl Reader<'_> {
    fn read_vector(&self, row: &Row<'_>) -> Result<Quantized> {
        Quantized::from_bytes(&self.codec.open(row.get("vector")?)?)
            .ok_or(StoreError::Damaged("a vector"))
    }

    /// The model that new memories are to be embedded with, whatever this server's is.
    pub fn adopted_model(&self) -> Result<Option<ModelKey>> {
        Ok(self.setting(ADOPTED)?.and_then(|key| key.parse().ok()).map(ModelKey))
    }

    /// Chunks that are not embedded yet are left out.
    pub fn vectors(
        &self,
        model: ModelKey,
        chunks: &[ChunkKey],
    ) -> Result<HashMap<ChunkKey, Quantized>> {
        let among = self.sql.is_listed("chunk_id", "?2");
        let sql = format!("SELECT chunk_id, vector FROM vectors WHERE model_id = ?1 AND {among}");
        let read = |row: &Row<'_>| Ok((row.get("chunk_id")?, self.read_vector(row)?));
        Ok(self.sql.all(&sql, params![model, &row_ids(chunks)], read)?.into_iter().collect())
    }

    /// Whether each of the memory's live chunks has this model's vectors.
    pub fn is_embedded(&self, memory: MemoryKey, model: ModelKey) -> Result<bool> {
        let sql = "SELECT 1 FROM chunks c WHERE c.memory_id = ?1 AND c.live = 1
                   AND (SELECT 1 FROM vectors v WHERE v.chunk_id = c.id AND v.model_id = ?2) IS NULL";
        Ok(!self.sql.exists(sql, params![memory, model])?)
    }

    /// Lists the memories after this one that have a live chunk with no vectors from this model.
    pub fn unembedded_after(
        &self,
        after: MemoryKey,
        model: ModelKey,
        limit: usize,
    ) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT DISTINCT c.memory_id FROM chunks c WHERE c.memory_id > ?1 AND c.live = 1
            AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.chunk_id = c.id AND v.model_id = ?2)
            ORDER BY c.memory_id LIMIT ?3";
        self.sql.values(sql, params![after, model, limit])
    }

    /// Works like [`Self::vectors`], and reads the signs of the tokens too.
    pub fn chunk_vectors(
        &self,
        model: ModelKey,
        chunks: &[ChunkKey],
    ) -> Result<HashMap<ChunkKey, ChunkVectors>> {
        let sql = format!(
            "SELECT v.chunk_id, v.vector, (SELECT t.signs FROM token_signs t WHERE t.vector_id = v.id) AS signs
             FROM vectors v WHERE v.model_id = ?1 AND {}",
            self.sql.is_listed("v.chunk_id", "?2")
        );
        let rows = self.sql.all(&sql, params![model, &row_ids(chunks)], |row| {
            let (chunk, vector) = (row.get("chunk_id")?, self.read_vector(row)?);
            let signs = row.get::<Option<_>>("signs")?.map(|sealed| self.codec.open(sealed));
            let tokens = TokenSigns(signs.transpose()?.unwrap_or_default());
            Ok((chunk, ChunkVectors { vector, tokens }))
        });
        Ok(rows?.into_iter().collect())
    }
}

impl Store {
    /// Drops a model and its vectors, in steps.
    pub fn drop_model(&self, identity: &str) -> Result<()> {
        let model = "SELECT id FROM models WHERE identity = ?1";
        let delete = format!(
            "DELETE FROM vectors WHERE id >= ?2 AND id < ?3 AND model_id + 0 = ({model}) RETURNING id"
        );
        let ranges = self.read(|reader| reader.id_ranges("vectors"))?;
        self.write_each(ranges, |writer, ids| -> Result<_> {
            let deleted = writer.sql.row_count(&delete, params![identity, ids.start, ids.end])?;
            writer.budget.spend(deleted * REMOVAL_COST);
            Ok(())
        })?;
        self.write(|writer| {
            // Another server may have added some meanwhile.
            let sql = format!("DELETE FROM vectors WHERE model_id = ({model})");
            writer.sql.execute(&sql, params![identity])?;
            writer.sql.execute("DELETE FROM models WHERE identity = ?1", params![identity])
        })
    }

    /// The vectors of the adopted model and the one before it are kept, so that going back is free.
    pub fn drop_older_models(&self) -> Result<()> {
        let identities = self.read(|reader| {
            let adopted = reader.adopted_model()?.map_or(0, |model| model.0);
            let sql =
                "SELECT identity FROM models WHERE id <> ?1 ORDER BY adopted_at DESC, id DESC";
            reader.sql.values::<String>(sql, params![adopted])
        })?;
        identities.iter().skip(1).try_for_each(|identity| self.drop_model(identity))
    }
}

impl Writer<'_> {
    /// Lets this model's vectors be stored, ahead of its adoption.
    pub fn register_model(&self, identity: &str, now: Timestamp) -> Result<ModelKey> {
        let sql = "INSERT INTO models (identity, adopted_at) VALUES (?1, ?2)
            ON CONFLICT (identity) DO UPDATE SET adopted_at = excluded.adopted_at RETURNING id";
        self.sql.value(sql, params![identity, now])
    }

    /// Makes this the model by which nearest chunks are found.
    pub fn adopt_model(&self, identity: &str, now: Timestamp) -> Result<ModelKey> {
        let model = self.register_model(identity, now)?;
        self.set_setting(ADOPTED, &model.0.to_string())?;
        self.sql.index(IndexChange::UseModel(model))?;
        Ok(model)
    }

    /// Adds the vectors that these chunks already have to the backend's index.
    pub(crate) fn index_vectors(&self, chunks: RangeInclusive<i64>) -> Result<()> {
        let sql = "SELECT model_id, chunk_id, vector FROM vectors WHERE chunk_id BETWEEN ?1 AND ?2";
        let changes = self.sql.all(sql, params![*chunks.start(), *chunks.end()], |row| {
            let (model, chunk) = (row.get("model_id")?, row.get("chunk_id")?);
            Ok(IndexChange::AddVector { model, chunk, vector: self.read_vector(row)? })
        })?;
        changes.into_iter().try_for_each(|change| self.sql.index(change))
    }

    /// Does nothing if the chunk already has this model's vectors, or is gone.
    pub fn add_vectors(
        &self,
        model: ModelKey,
        chunk: ChunkKey,
        vectors: &ChunkVectors,
    ) -> Result<()> {
        let sql = "INSERT INTO vectors (model_id, chunk_id, vector) SELECT ?1, id, ?3 FROM chunks WHERE id = ?2
            ON CONFLICT DO NOTHING RETURNING id";
        let sealed = self.codec.seal(vectors.vector.to_bytes());
        let added: Option<i64> = self.sql.optional_value(sql, params![model, chunk, &sealed])?;
        let Some(vector_id) = added else { return Ok(()) };
        if !vectors.tokens.0.is_empty() {
            // The signs are sealed, since many of the words can be recovered from them.
            let sql = "INSERT INTO token_signs (vector_id, signs) VALUES (?1, ?2)";
            let signs = self.codec.seal(vectors.tokens.0.as_slice());
            self.sql.execute(sql, params![vector_id, &signs])?;
        }
        self.sql.index(IndexChange::AddVector { model, chunk, vector: vectors.vector.clone() })
    }
}
