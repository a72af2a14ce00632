//! What filters need to know about each live chunk, held in memory.
//!
//! Chunk keys are dense, so the table is a plain vector indexed by key.

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Posting, Quantized};

use super::signs::Signs;
use crate::sql::{Admission, ChunkFacts, IndexChange, Row, Transaction};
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

    pub(super) fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Vec<ChunkKey> {
        let admits = |index: usize| {
            self.facts.get(index).and_then(Option::as_ref).is_some_and(|facts| passes(facts, admit))
        };
        let signs = self.signs.as_ref().filter(|signs| signs.model == model);
        signs.map(|signs| signs.nearest(query, &admits, limit)).unwrap_or_default()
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
