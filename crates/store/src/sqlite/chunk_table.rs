//! What filters and the vector scan need to know about each live chunk, held in memory.
//!
//! Chunk keys are dense, so both tables are plain vectors indexed by key.

use std::collections::BinaryHeap;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Posting, Quantized};

use crate::codec::Codec;
use crate::sql::{Admission, ChunkFacts, IndexChange, Row, Transaction, params};
use crate::vectors::read_vector;
use crate::{ModelKey, ProjectKey, Result};

#[derive(Default)]
pub(super) struct ChunkTable {
    facts: Vec<Option<ChunkFacts>>,
    signs: Option<Signs>,
}

impl ChunkTable {
    pub(super) fn load(sql: &dyn Transaction) -> Result<Self> {
        let mut table = Self::default();
        sql.for_each(
            "SELECT c.id, m.id, m.project_id, m.kind, m.at, m.expires_at, m.thread_id, m.position, c.length
             FROM chunks c JOIN memories m ON m.id = c.memory_id WHERE c.live = 1",
            &[],
            &mut |mut row| {
                let chunk = ChunkKey(row.int()?);
                let facts = ChunkFacts {
                    memory: MemoryKey(row.int()?),
                    project: ProjectKey(row.int()?),
                    kind: row.choice()?,
                    at: row.int()?,
expires_at: row.nullable(Row::int)?.unwrap_or(i64::MAX),
                    place: row.place()?,
                    length: row.int()?,
                };
                table.set(chunk, Some(facts));
                Ok(())
            },
        )?;
        Ok(table)
    }

    pub(super) fn apply(&mut self, new_signs: Option<Signs>, changes: Vec<IndexChange>) {
        self.signs = new_signs.or(self.signs.take());
        for change in changes {
            match change {
                IndexChange::AddChunk { chunk, facts, .. } => self.set(chunk, Some(facts)),
                IndexChange::RetireChunk { chunk, .. } => self.set(chunk, None),
                IndexChange::AddVector { model, chunk, vector } => {
                    if let Some(signs) = self.signs.as_mut().filter(|signs| signs.model == model) {
                        signs.set(chunk, &vector);
                    }
                }
                IndexChange::UseModel(_) => {}
            }
        }
    }

    fn set(&mut self, chunk: ChunkKey, facts: Option<ChunkFacts>) {
        let index = chunk.0 as usize;
        if index >= self.facts.len() {
            self.facts.resize(index + 1, None);
        }
        self.facts[index] = facts;
    }

    /// `None` unless the chunk is live and passes.
    pub(super) fn posting(&self, chunk: ChunkKey, admit: &Admission) -> Option<Posting> {
        let facts =
            self.facts.get(chunk.0 as usize)?.as_ref().filter(|facts| passes(facts, admit))?;
        Some(Posting {
            chunk,
            memory: facts.memory,
            place: facts.place,
            at: Timestamp::from_microsecond(facts.at).ok()?,
            length: facts.length,
        })
    }

    /// By Hamming distance between sign bits.
    pub(super) fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Vec<ChunkKey> {
        let query: Vec<u64> = query.signs().collect();
        let Some(signs) =
            self.signs.as_ref().filter(|signs| signs.model == model && signs.words == query.len())
        else {
            return Vec::new();
        };
        let mut farthest_first = BinaryHeap::with_capacity(limit + 1);
        let rows = signs.bits.chunks_exact(signs.words.max(1)).zip(&signs.present).zip(&self.facts);
        for (index, ((bits, present), facts)) in rows.enumerate() {
            if !present || !facts.as_ref().is_some_and(|facts| passes(facts, admit)) {
                continue;
            }
            let distance: u32 = bits.iter().zip(&query).map(|(a, b)| (a ^ b).count_ones()).sum();
            // Among equals, the later chunk stays.
            let entry = (distance, std::cmp::Reverse(index));
            if farthest_first.len() < limit {
                farthest_first.push(entry);
            } else if let Some(mut farthest) =
                farthest_first.peek_mut().filter(|farthest| entry < **farthest)
            {
                *farthest = entry;
            }
        }
        farthest_first.into_iter().map(|(_, index)| ChunkKey(index.0 as i64)).collect()
    }
}

fn passes(facts: &ChunkFacts, admit: &Admission) -> bool {
    admit.projects.as_ref().is_none_or(|projects| projects.contains(&facts.project))
        && (admit.kinds.is_empty() || admit.kinds.contains(&facts.kind))
        && admit.at.contains(&facts.at)
        && facts.expires_at > admit.now
        && admit.only.as_ref().is_none_or(|only| only.contains(&facts.memory))
        && !admit.except.contains(&facts.memory)
}

/// The sign bits of one model's vectors.
pub(super) struct Signs {
    model: ModelKey,
    words: usize,
    bits: Vec<u64>,
    present: Vec<bool>,
}

impl Signs {
    pub(super) fn load(sql: &dyn Transaction, model: ModelKey) -> Result<Self> {
        let mut signs = Self { model, words: 0, bits: Vec::new(), present: Vec::new() };
        sql.for_each(
            "SELECT chunk_id, vector FROM vectors WHERE model_id = ?1",
            params![model.0],
            &mut |mut row| {
                signs.set(ChunkKey(row.int()?), &read_vector(&Codec(None), &mut row)?);
                Ok(())
            },
        )?;
        Ok(signs)
    }

    fn set(&mut self, chunk: ChunkKey, vector: &Quantized) {
        if self.words == 0 {
            self.words = vector.signs().count();
        }
        let index = chunk.0 as usize;
        if index >= self.present.len() {
            self.present.resize(index + 1, false);
            self.bits.resize((index + 1) * self.words, 0);
        }
        self.present[index] = true;
        for (slot, word) in
            self.bits[index * self.words..][..self.words].iter_mut().zip(vector.signs())
        {
            *slot = word;
        }
    }
}
