//! Chunks are the passages of memories, each with its terms.

use std::ops::Range;

use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::text::{Chunk, TermCounts};
use lorekeep_types::Text;

use crate::encryption::Codec;
use crate::error::{Result, StoreError};
use crate::model::Record;
use crate::sql::{Row, Value, params, row_ids};
use crate::transaction::Reader;

#[derive(Debug, Clone, PartialEq)]
pub struct StoredChunk {
    pub key: ChunkKey,
    pub memory: MemoryKey,
    pub span: Range<usize>,
    pub terms: TermCounts,
}

/// A text that has been cut into chunks, with its terms stemmed, hashed and encrypted. It is good only
/// for the store that made it.
#[derive(Clone, Default)]
pub struct PreparedChunks {
    pub(super) chunks: Vec<Chunk>,
    /// There is one list for each chunk.
    pub(super) term_keys: Vec<Vec<i64>>,
}

impl PreparedChunks {
    pub(crate) fn new(codec: &Codec, text: &Text) -> Self {
        let chunks = lorekeep_search::text::chunks(text);
        let term_keys = chunks.iter().map(|chunk| term_keys(codec, &chunk.terms)).collect();
        Self { chunks, term_keys }
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub(super) fn postings(&self) -> usize {
        self.term_keys.iter().map(Vec::len).sum()
    }
}

pub(super) fn term_keys(codec: &Codec, terms: &TermCounts) -> Vec<i64> {
    terms.terms().map(|term| codec.term_key(term)).collect()
}

/// Each of these lists chunks in the order of their keys.
impl Reader<'_> {
    pub(crate) fn live_chunks(
        &self,
        keys: impl IntoIterator<Item = ChunkKey>,
    ) -> Result<Vec<StoredChunk>> {
        self.live_chunks_by("id", row_ids(keys))
    }

    /// The live chunks of these memories.
    pub fn chunks_of(
        &self,
        memories: impl IntoIterator<Item = MemoryKey>,
    ) -> Result<Vec<StoredChunk>> {
        self.live_chunks_by("memory_id", row_ids(memories))
    }

    /// The chunks of this very version, live or not.
    pub fn chunks_of_version(&self, record: &Record) -> Result<Vec<StoredChunk>> {
        let condition =
            "memory_id = ?1 AND ?2 BETWEEN first_version AND COALESCE(last_version, ?2)";
        self.chunks_where(condition, params![record.key, record.memory.version])
    }

    fn live_chunks_by(&self, column: &str, keys: Vec<i64>) -> Result<Vec<StoredChunk>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.chunks_where(
            &format!("live = 1 AND {}", self.sql.is_listed(column, "?1")),
            params![&keys],
        )
    }

    fn chunks_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<StoredChunk>> {
        let sql = format!(
            "SELECT id, memory_id, start_byte, end_byte, terms FROM chunks WHERE {condition} ORDER BY id"
        );
        self.sql.all(&sql, params, |row| {
            Ok(StoredChunk {
                key: row.get("id")?,
                memory: row.get("memory_id")?,
                span: row.get("start_byte")?..row.get("end_byte")?,
                terms: self.read_terms(row)?,
            })
        })
    }

    pub(super) fn read_terms(&self, row: &Row<'_>) -> Result<TermCounts> {
        TermCounts::from_bytes(&self.codec.open(row.get("terms")?)?)
            .ok_or(StoreError::Damaged("a keyword entry"))
    }
}
