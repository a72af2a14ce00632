//! Reads chunks: the passages of memories, each with its terms.

use std::ops::Range;

use lorekeep_search::{ChunkKey, MemoryKey, TermCounts};

use crate::sql::{Row, is_among};
use crate::{Reader, Record, Result, StoreError};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredChunk {
    pub key: ChunkKey,
    pub memory: MemoryKey,
    pub span: Range<usize>,
    pub terms: TermCounts,
}

impl Reader<'_> {
    /// Those of `keys` that are live, in order of key.
    pub(crate) fn chunks(
        &self,
        keys: impl IntoIterator<Item = ChunkKey>,
    ) -> Result<Vec<StoredChunk>> {
        let among = is_among("id", keys.into_iter().map(|key| key.0));
        self.chunks_where(&format!("live = 1 AND {among}"))
    }

    /// The live chunks of these memories, in order of key.
    pub fn chunks_of(
        &self,
        memories: impl IntoIterator<Item = MemoryKey>,
    ) -> Result<Vec<StoredChunk>> {
        let among = is_among("memory_id", memories.into_iter().map(|key| key.0));
        self.chunks_where(&format!("live = 1 AND {among}"))
    }

    /// Those of this very version, live or not.
    pub fn chunks_of_version(&self, record: &Record) -> Result<Vec<StoredChunk>> {
        let (memory, version) = (record.key.0, record.memory.version);
        self.chunks_where(&format!(
            "memory_id = {memory} AND {version} BETWEEN first_version AND COALESCE(last_version, {version})"
        ))
    }

    fn chunks_where(&self, condition: &str) -> Result<Vec<StoredChunk>> {
        let sql = format!(
            "SELECT id, memory_id, start_byte, end_byte, terms FROM chunks WHERE {condition} ORDER BY id"
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(StoredChunk {
                key: ChunkKey(row.int()?),
                memory: MemoryKey(row.int()?),
                span: row.int()?..row.int()?,
                terms: self.read_terms(&mut row)?,
            })
        })
    }

    pub(crate) fn read_terms(&self, row: &mut Row<'_>) -> Result<TermCounts> {
        TermCounts::from_bytes(&self.codec.open(row.blob()?)?)
            .ok_or(StoreError::Damaged("a keyword entry"))
    }
}
