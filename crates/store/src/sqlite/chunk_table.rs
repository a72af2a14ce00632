//! What filters need to know about each live chunk, and its sign bits, held in memory.
//!
//! The rows are packed, so the table's size follows the live chunks and not their keys.

use std::collections::HashMap;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Posting, Quantized};

use super::signs::Signs;
use crate::codec::Codec;
use crate::sql::{Admission, ChunkFacts, IndexChange, Row, Transaction, params};
use crate::vectors::read_vector;
use crate::{ModelKey, ProjectKey, Result};

#[derive(Default)]
pub(super) struct ChunkTable {
    rows: Vec<(ChunkKey, ChunkFacts)>,
    positions: HashMap<ChunkKey, u32>,
    /// In the order of `rows`.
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
                table.set(chunk, facts);
                Ok(())
            },
        )?;
        Ok(table)
    }

    /// The table must not change before they are passed to [`Self::apply`].
    pub(super) fn load_signs(&self, sql: &dyn Transaction, model: ModelKey) -> Result<Signs> {
        let mut signs = Signs::new(model);
        // With `+ 0`, the table is read in its own order rather than through an index.
        let select = "SELECT chunk_id, vector FROM vectors WHERE model_id + 0 = ?1";
        sql.for_each(select, params![model.0], &mut |mut row| {
            if let Some(position) = self.position(ChunkKey(row.int()?)) {
                signs.set(position, &read_vector(&Codec(None), &mut row)?);
            }
            Ok(())
        })?;
        Ok(signs)
    }

    pub(super) fn model(&self) -> Option<ModelKey> {
        self.signs.as_ref().map(|signs| signs.model)
    }

    pub(super) fn apply(&mut self, new_signs: Option<Signs>, changes: Vec<IndexChange>) {
        self.signs = new_signs.or(self.signs.take());
        for change in changes {
            match change {
                IndexChange::AddChunk { chunk, facts, .. }
                | IndexChange::UpdateChunk { chunk, facts, .. } => {
                    self.set(chunk, facts);
                }
                IndexChange::RetireChunk { chunk, .. } => self.remove(chunk),
                IndexChange::AddVector { model, chunk, vector } => {
                    let position = self.position(chunk);
                    let signs = self.signs.as_mut().filter(|signs| signs.model == model);
                    if let Some((signs, position)) = signs.zip(position) {
                        signs.set(position, &vector);
                    }
                }
                IndexChange::ReviveVector(_) | IndexChange::UseModel(_) => {}
            }
        }
        if self.rows.len() < self.rows.capacity() / 4 {
            self.rows.shrink_to_fit();
            self.positions.shrink_to_fit();
            self.signs.iter_mut().for_each(Signs::shrink_to_fit);
        }
    }

    fn position(&self, chunk: ChunkKey) -> Option<usize> {
        self.positions.get(&chunk).map(|position| *position as usize)
    }

    fn set(&mut self, chunk: ChunkKey, facts: ChunkFacts) {
        match self.position(chunk) {
            Some(position) => self.rows[position].1 = facts,
            None => {
                self.positions.insert(chunk, self.rows.len() as u32);
                self.rows.push((chunk, facts));
            }
        }
    }

    fn remove(&mut self, chunk: ChunkKey) {
        let Some(position) = self.positions.remove(&chunk) else { return };
        self.rows.swap_remove(position as usize);
        if let Some((moved, _)) = self.rows.get(position as usize) {
            self.positions.insert(*moved, position);
        }
        if let Some(signs) = &mut self.signs {
            signs.swap_remove(position as usize, self.rows.len());
        }
    }

    /// `None` unless the chunk is live and passes, but for the conditions in SQL.
    pub(super) fn posting(&self, chunk: ChunkKey, admit: &Admission) -> Option<Posting> {
        let facts =
            Some(&self.rows[self.position(chunk)?].1).filter(|facts| passes(facts, admit))?;
        Some(Posting {
            chunk,
            memory: facts.memory,
            place: facts.place,
            at: Timestamp::from_microsecond(facts.at).ok()?,
            length: facts.length,
        })
    }

    /// Nearest first, each with its memory. They pass, but for the conditions in SQL.
    pub(super) fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Vec<(ChunkKey, MemoryKey)> {
        let Some(signs) = self.signs.as_ref().filter(|signs| signs.model == model) else {
            return Vec::new();
        };
        let mut found =
            signs.shortlist(query, &|position| passes(&self.rows[position].1, admit), limit);
        // Among equals, the later chunk is taken.
        found.sort_unstable_by_key(|(distance, position)| {
            (*distance, std::cmp::Reverse(self.rows[*position].0))
        });
        let rows = found.into_iter().take(limit).map(|(_, position)| &self.rows[position]);
        rows.map(|(chunk, facts)| (*chunk, facts.memory)).collect()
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

#[test]
fn the_table_follows_the_live_chunks_however_many_have_come_and_gone() {
    let (model, project) = (ModelKey(1), ProjectKey::GLOBAL);
    let vector = |key: i64| {
        Quantized::new(&Vec::from_iter((0..64).map(|bit| (key >> bit & 1) as f32 - 0.5)))
    };
    let mut table = ChunkTable { signs: Some(Signs::new(model)), ..ChunkTable::default() };
    let (kind, place) = (Default::default(), None);
    let add = |key| {
        let (chunk, memory) = (ChunkKey(key), MemoryKey(key));
        let facts =
            ChunkFacts { memory, project, kind, at: 0, expires_at: i64::MAX, place, length: 1 };
        let entry = IndexChange::AddChunk { chunk, facts, term_keys: Vec::new() };
        [entry, IndexChange::AddVector { model, chunk, vector: vector(key) }]
    };
    let retire =
        |key| IndexChange::RetireChunk { chunk: ChunkKey(key), project, term_keys: Vec::new() };
    table.apply(None, (1..=5000).flat_map(add).collect());
    table.apply(None, (1..=5000).filter(|key| key % 1000 != 0).map(retire).collect());
    assert_eq!(table.rows.capacity(), 5);
    for key in [1000, 3000, 5000] {
        assert_eq!(
            table.nearest(model, &vector(key), &Admission::default(), 1),
            [(ChunkKey(key), MemoryKey(key))]
        );
    }
}
