//! What filters need to know about each live chunk, and its sign bits, held in memory.
//!
//! The rows are packed, so the table's size follows the live chunks and not their keys.

use std::cmp::Reverse;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Posting, Quantized};
use rustc_hash::FxHashMap;

use super::signs::{Signs, read_vector};
use crate::error::Result;
use crate::model::ModelKey;
use crate::sql::{ChunkAttributes, ChunkFilter, ChunkGroup, IndexChange, Transaction, params};

#[derive(Default)]
pub(super) struct ChunkTable {
    rows: Vec<(ChunkKey, ChunkAttributes)>,
    positions: FxHashMap<ChunkKey, u32>,
    /// Each row has the number of its group here. A scan reads these, which stay in the processor's cache.
    groups: Vec<u32>,
    group_numbers: FxHashMap<ChunkGroup, u32>,
    /// The signs are in the order of `rows`.
    signs: Option<Signs>,
}

impl ChunkTable {
    pub(super) fn load(sql: &dyn Transaction) -> Result<Self> {
        let mut table = Self::default();
        let select = "SELECT c.id, c.memory_id, m.project_id, m.kind, m.at, m.expires_at, m.thread_id, m.position, c.length
            FROM chunks c JOIN memories m ON m.id = c.memory_id WHERE c.live = 1";
        sql.for_each(select, &[], &mut |row| {
            let chunk = row.get("id")?;
            let attributes = ChunkAttributes {
                memory: row.get("memory_id")?,
                project: row.get("project_id")?,
                kind: row.get("kind")?,
                at: row.get("at")?,
                expires_at: row.get::<Option<_>>("expires_at")?.unwrap_or(i64::MAX),
                place: row.place()?,
                length: row.get("length")?,
            };
            table.set(chunk, attributes);
            Ok(())
        })?;
        Ok(table)
    }

    /// The table must not change before the signs are passed to [`Self::apply`].
    pub(super) fn load_signs(&self, sql: &dyn Transaction, model: ModelKey) -> Result<Signs> {
        let mut signs = Signs::new(model);
        // With `+ 0`, the table is read in its own order rather than through an index.
        let select = "SELECT chunk_id, vector FROM vectors WHERE model_id + 0 = ?1";
        sql.for_each(select, params![model], &mut |row| {
            if let Some(position) = self.position(row.get("chunk_id")?) {
                signs.set(position, &read_vector(row)?);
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
                IndexChange::AddChunk { chunk, attributes, .. }
                | IndexChange::UpdateChunk { chunk, attributes, .. } => {
                    self.set(chunk, attributes);
                }
                IndexChange::RemoveChunk { chunk, .. } => self.remove(chunk),
                IndexChange::AddVector { model, chunk, vector } => {
                    let position = self.position(chunk);
                    let signs = self.signs.as_mut().filter(|signs| signs.model == model);
                    if let Some((signs, position)) = signs.zip(position) {
                        signs.set(position, &vector);
                    }
                }
                IndexChange::RestoreVector(_) | IndexChange::UseModel(_) => {}
            }
        }
        if self.rows.len() < self.rows.capacity() / 4 {
            self.rows.shrink_to_fit();
            self.groups.shrink_to_fit();
            self.positions.shrink_to_fit();
            self.signs.iter_mut().for_each(Signs::shrink_to_fit);
        }
    }

    fn position(&self, chunk: ChunkKey) -> Option<usize> {
        self.positions.get(&chunk).map(|position| *position as usize)
    }

    fn set(&mut self, chunk: ChunkKey, attributes: ChunkAttributes) {
        let unused = self.group_numbers.len() as u32;
        let group = *self.group_numbers.entry(attributes.group()).or_insert(unused);
        match self.position(chunk) {
            Some(position) => (self.rows[position].1, self.groups[position]) = (attributes, group),
            None => {
                self.positions.insert(chunk, self.rows.len() as u32);
                self.rows.push((chunk, attributes));
                self.groups.push(group);
            }
        }
    }

    fn remove(&mut self, chunk: ChunkKey) {
        let Some(position) = self.positions.remove(&chunk) else { return };
        self.rows.swap_remove(position as usize);
        self.groups.swap_remove(position as usize);
        if let Some((moved, _)) = self.rows.get(position as usize) {
            self.positions.insert(*moved, position);
        }
        if let Some(signs) = &mut self.signs {
            signs.swap_remove(position as usize, self.rows.len());
        }
    }

    /// Keeps the chunks that are live and pass. The filter's SQL conditions are not tested.
    pub(super) fn postings(&self, chunks: &[ChunkKey], filter: &ChunkFilter) -> Vec<Posting> {
        // Nearly every look-up misses the processor's cache. In short loops, it waits for many at once.
        let positions = Vec::from_iter(chunks.iter().filter_map(|chunk| self.position(*chunk)));
        let mut rows = Vec::from_iter(positions.into_iter().map(|position| self.rows[position]));
        rows.retain(|(_, attributes)| filter.passes(attributes));
        let posting = |(chunk, ChunkAttributes { memory, place, at, length, .. })| {
            Some(Posting {
                chunk,
                memory,
                place,
                at: Timestamp::from_microsecond(at).ok()?,
                length,
            })
        };
        rows.into_iter().filter_map(posting).collect()
    }

    /// Lists the nearest first, each with its memory. The filter's SQL conditions are not tested.
    pub(super) fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        filter: &ChunkFilter,
        limit: usize,
    ) -> Vec<(ChunkKey, MemoryKey)> {
        let Some(signs) = self.signs.as_ref().filter(|signs| signs.model == model) else {
            return Vec::new();
        };
        let mut verdicts = vec![None; self.group_numbers.len()];
        for (group, number) in &self.group_numbers {
            verdicts[*number as usize] = filter.verdict_on(*group);
        }
        let passes = |position: usize| {
            verdicts[self.groups[position] as usize]
                .unwrap_or_else(|| filter.passes(&self.rows[position].1))
        };
        let found = signs.shortlist(query, passes, limit);
        // Among equals, the later chunk is taken.
        let later = |position: usize| Reverse(self.rows[position].0);
        let best = found.into_iter().k_smallest_relaxed_by(limit, |a, b| {
            a.0.cmp(&b.0).then_with(|| later(a.1).cmp(&later(b.1)))
        });
        let rows = best.map(|(_, position)| &self.rows[position]);
        rows.map(|(chunk, attributes)| (*chunk, attributes.memory)).collect()
    }
}

#[test]
fn the_table_follows_the_live_chunks_however_many_have_come_and_gone() {
    let (model, project) = (ModelKey(1), crate::model::ProjectKey::GLOBAL);
    let vector = |key: i64| {
        Quantized::new(&Vec::from_iter((0..64).map(|bit| (key >> bit & 1) as f32 - 0.5)))
    };
    let mut table = ChunkTable { signs: Some(Signs::new(model)), ..ChunkTable::default() };
    let (kind, place, expires_at) = (Default::default(), None, i64::MAX);
    let add = |key| {
        let (chunk, memory) = (ChunkKey(key), MemoryKey(key));
        let attributes =
            ChunkAttributes { memory, project, kind, at: 0, expires_at, place, length: 1 };
        let entry = IndexChange::AddChunk { chunk, attributes, term_keys: Vec::new() };
        [entry, IndexChange::AddVector { model, chunk, vector: vector(key) }]
    };
    let retire =
        |key| IndexChange::RemoveChunk { chunk: ChunkKey(key), project, term_keys: Vec::new() };
    table.apply(None, (1..=5000).flat_map(add).collect());
    table.apply(None, (1..=5000).filter(|key| key % 1000 != 0).map(retire).collect());
    assert_eq!(table.rows.capacity(), 5);
    for key in [1000, 3000, 5000] {
        let nearest = table.nearest(model, &vector(key), &ChunkFilter::default(), 1);
        assert_eq!(nearest, [(ChunkKey(key), MemoryKey(key))]);
    }
}

#[test]
fn a_scan_by_groups_keeps_the_chunks_that_pass_one_by_one() {
    use lorekeep_types::Kind;

    use crate::model::{ProjectKey, ProjectSet};

    let (model, vector) = (ModelKey(1), Quantized::new(&[1.0; 64]));
    let mut table = ChunkTable { signs: Some(Signs::new(model)), ..ChunkTable::default() };
    let attributes = |key: i64, shift: i64| ChunkAttributes {
        memory: MemoryKey(key),
        project: ProjectKey(key % 3),
        kind: [Kind::Fact, Kind::Event][((key + shift) % 2) as usize],
        at: key,
        expires_at: if key % 5 == 0 { key } else { i64::MAX },
        place: None,
        length: 1,
    };
    for key in 0..60 {
        table.set(ChunkKey(key), attributes(key, 0));
        table.apply(
            None,
            vec![IndexChange::AddVector { model, chunk: ChunkKey(key), vector: vector.clone() }],
        );
    }
    (0..60).step_by(7).for_each(|key| table.set(ChunkKey(key), attributes(key, 1)));
    (1..60).step_by(11).for_each(|key| table.remove(ChunkKey(key)));
    let any = || ChunkFilter { now: 30, ..ChunkFilter::default() };
    for filter in [
        any(),
        ChunkFilter { projects: ProjectSet::only(ProjectKey(1)), ..any() },
        ChunkFilter { kinds: vec![Kind::Event], ..any() },
        ChunkFilter { at: 10..=40, ..any() },
        ChunkFilter { only: Some([MemoryKey(2), MemoryKey(5)].into()), ..any() },
        ChunkFilter { except: [MemoryKey(2)].into(), ..any() },
    ] {
        let passing = table.rows.iter().filter(|(_, own)| filter.passes(own));
        let expected =
            passing.map(|(chunk, own)| (*chunk, own.memory)).sorted().rev().collect_vec();
        assert_eq!(table.nearest(model, &vector, &filter, 60), expected);
    }
}
