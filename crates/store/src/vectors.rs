//! Vectors, kept by the model that made them so that two models' are never compared.

use std::collections::HashMap;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Quantized, TokenSigns};

use crate::codec::Codec;
use crate::sql::{IndexChange, Row, is_among, params};
use crate::steps::REMOVAL_COST;
use crate::{Reader, Result, Store, StoreError, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelKey(pub(crate) i64);

#[derive(Debug, Clone, PartialEq)]
pub struct ChunkVectors {
    pub vector: Quantized,
    /// Empty from a model that gives no token vectors.
    pub tokens: TokenSigns,
}

pub(crate) fn read_vector(codec: &Codec, row: &mut Row<'_>) -> Result<Quantized> {
    Quantized::from_bytes(&codec.open(row.blob()?)?).ok_or(StoreError::Damaged("a vector"))
}

/// The setting that holds the key of the model which was adopted last.
const ADOPTED: &str = "adopted_model";

impl Reader<'_> {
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
        let among = is_among("chunk_id", chunks.iter().map(|chunk| chunk.0));
        let sql = format!("SELECT chunk_id, vector FROM vectors WHERE model_id = ?1 AND {among}");
        let rows = self.sql.all(&sql, params![model.0], |mut row| {
            Ok((ChunkKey(row.int()?), read_vector(self.codec, &mut row)?))
        });
        Ok(rows?.into_iter().collect())
    }

    /// Whether each of its live chunks has this model's vectors.
    pub fn is_embedded(&self, memory: MemoryKey, model: ModelKey) -> Result<bool> {
        let sql = "SELECT 1 FROM chunks c WHERE c.memory_id = ?1 AND c.live = 1
                   AND (SELECT 1 FROM vectors v WHERE v.chunk_id = c.id AND v.model_id = ?2) IS NULL";
        Ok(!self.sql.exists(sql, params![memory.0, model.0])?)
    }

    pub fn token_signs(
        &self,
        model: ModelKey,
        chunks: &[ChunkKey],
    ) -> Result<HashMap<ChunkKey, TokenSigns>> {
        let sql = format!(
            "SELECT v.chunk_id, t.signs FROM vectors v JOIN token_signs t ON t.vector_id = v.id
             WHERE v.model_id = ?1 AND {}",
            is_among("v.chunk_id", chunks.iter().map(|chunk| chunk.0))
        );
        let rows = self.sql.all(&sql, params![model.0], |mut row| {
            Ok((ChunkKey(row.int()?), TokenSigns(self.codec.open(row.blob()?)?)))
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
        self.write_each(
            self.read(|reader| reader.id_ranges("vectors"))?,
            |writer, ids| -> Result<_> {
                let deleted =
                    writer.sql.all(&delete, params![identity, ids.start, ids.end], |_| Ok(()))?;
                writer.budget.spend(deleted.len() * REMOVAL_COST);
                Ok(())
            },
        )?;
        self.write(|writer| {
            // Another server may have added some meanwhile.
            writer.sql.execute(
                &format!("DELETE FROM vectors WHERE model_id = ({model})"),
                params![identity],
            )?;
            writer.sql.execute("DELETE FROM models WHERE identity = ?1", params![identity])
        })
    }

    /// The vectors of the adopted model and the one before it are kept, so that going back is free.
    pub fn drop_older_models(&self) -> Result<()> {
        let identities = self.read(|reader| {
            let adopted = reader.adopted_model()?.map_or(0, |model| model.0);
            let sql =
                "SELECT identity FROM models WHERE id <> ?1 ORDER BY adopted_at DESC, id DESC";
            reader.sql.all(sql, params![adopted], |mut row| Ok(row.text()?.to_owned()))
        })?;
        identities.iter().skip(1).try_for_each(|identity| self.drop_model(identity))
    }
}

impl Writer<'_> {
    /// Makes this the model by which nearest chunks are found.
    pub fn adopt_model(&self, identity: &str, now: Timestamp) -> Result<ModelKey> {
        let model = self.sql.one(
            "INSERT INTO models (identity, adopted_at) VALUES (?1, ?2)
             ON CONFLICT (identity) DO UPDATE SET adopted_at = excluded.adopted_at RETURNING id",
            params![identity, now],
            |mut row| row.int().map(ModelKey),
        )?;
        self.set_setting(ADOPTED, &model.0.to_string())?;
        self.sql.index(IndexChange::UseModel(model))?;
        Ok(model)
    }

    /// Does nothing if the chunk already has this model's vectors, or is gone.
    pub fn add_vectors(
        &self,
        model: ModelKey,
        chunk: ChunkKey,
        vectors: &ChunkVectors,
    ) -> Result<()> {
        let added = self.sql.optional(
            "INSERT INTO vectors (model_id, chunk_id, vector) SELECT ?1, id, ?3 FROM chunks WHERE id = ?2
             ON CONFLICT DO NOTHING RETURNING id",
            params![model.0, chunk.0, &self.codec.seal(vectors.vector.to_bytes())],
            |mut row| row.int::<i64>(),
        )?;
        let Some(vector_id) = added else { return Ok(()) };
        if !vectors.tokens.0.is_empty() {
            // Sealed, since many of the words can be recovered from their signs.
            self.sql.execute(
                "INSERT INTO token_signs (vector_id, signs) VALUES (?1, ?2)",
                params![vector_id, &self.codec.seal(vectors.tokens.0.as_slice())],
            )?;
        }
        self.sql.index(IndexChange::AddVector { model, chunk, vector: vectors.vector.clone() })
    }
}
