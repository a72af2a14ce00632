//! The sign bits of one model's vectors, held in memory and scanned whole.

use std::cmp::Reverse;

use lorekeep_search::{ChunkKey, Quantized};
use multiversion::multiversion;

use crate::codec::Codec;
use crate::sql::{Transaction, params};
use crate::vectors::read_vector;
use crate::{ModelKey, Result};

/// Among many chunks, the nearest by Hamming distance miss too many of the truly nearest. This many
/// times as many are then measured against the query's whole values.
const SHORTLIST: usize = 16;

/// Indexed by chunk key.
pub(super) struct Signs {
    pub(super) model: ModelKey,
    words: usize,
    bits: Vec<u64>,
    present: Vec<bool>,
}

impl Signs {
    pub(super) fn load(sql: &dyn Transaction, model: ModelKey) -> Result<Self> {
        let mut signs = Self { model, words: 0, bits: Vec::new(), present: Vec::new() };
        // With `+ 0`, the table is read in its own order rather than through an index.
        sql.for_each(
            "SELECT chunk_id, vector FROM vectors WHERE model_id + 0 = ?1",
            params![model.0],
            &mut |mut row| {
                signs.set(ChunkKey(row.int()?), &read_vector(&Codec(None), &mut row)?);
                Ok(())
            },
        )?;
        Ok(signs)
    }

    pub(super) fn set(&mut self, chunk: ChunkKey, vector: &Quantized) {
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

    /// In no particular order. Among equals, the later chunk is taken.
    pub(super) fn nearest(
        &self,
        query: &Quantized,
        admits: &dyn Fn(usize) -> bool,
        limit: usize,
    ) -> Vec<ChunkKey> {
        let bits: Vec<u64> = query.signs().collect();
        if bits.len() != self.words || bits.is_empty() {
            return Vec::new();
        }
        let mut found = shortlist(
            &self.bits,
            &bits,
            &|index| self.present[index] && admits(index),
            SHORTLIST * limit,
        );
        if found.len() >= SHORTLIST * limit {
            let products = query.products_with_signs();
            for (distance, Reverse(index)) in &mut found {
                let bytes = self.bits[*index * self.words..][..self.words]
                    .iter()
                    .flat_map(|word| word.to_le_bytes());
                *distance = -bytes
                    .zip(&products)
                    .map(|(byte, table)| i32::from(table[usize::from(byte)]))
                    .sum::<i32>();
            }
        }
        if found.len() > limit {
            found.select_nth_unstable(limit);
        }
        found.into_iter().take(limit).map(|(_, Reverse(index))| ChunkKey(index as i64)).collect()
    }
}

/// The `wanted` admitted rows that differ from `query` in the fewest bits, and any that tie with the last.
#[multiversion(targets("x86_64+popcnt"))]
fn shortlist(
    rows: &[u64],
    query: &[u64],
    admits: &dyn Fn(usize) -> bool,
    wanted: usize,
) -> Vec<(i32, Reverse<usize>)> {
    let mut farthest = 64 * query.len();
    let (mut found, mut at_distance, mut within) = (Vec::new(), vec![0; farthest + 1], 0);
    for (index, row) in rows.chunks_exact(query.len()).enumerate() {
        let distance =
            row.iter().zip(query).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as usize;
        // The distance comes first, since it rules out nearly all without a look at their facts.
        if distance <= farthest && admits(index) {
            found.push((distance as i32, Reverse(index)));
            at_distance[distance] += 1;
            within += 1;
            while farthest > 0 && within - at_distance[farthest] >= wanted {
                within -= at_distance[farthest];
                farthest -= 1;
            }
        }
    }
    found.retain(|(distance, _)| *distance as usize <= farthest);
    found
}

#[test]
fn a_large_scan_finds_what_measuring_every_sign_would() {
    let vector = |seed: usize| {
        Vec::from_iter((0..192).map(|i| ((seed * 7919 + i * i * (seed + 3)) as f32).sin()))
    };
    let mut signs = Signs { model: ModelKey(1), words: 0, bits: Vec::new(), present: Vec::new() };
    (0..3000).for_each(|seed| signs.set(ChunkKey(seed as i64), &Quantized::new(&vector(seed))));
    let query = vector(1234);
    let product =
        |seed: usize| query.iter().zip(vector(seed)).map(|(x, y)| x * y.signum()).sum::<f32>();
    let mut even: Vec<_> = (0..3000).step_by(2).collect();
    even.sort_by(|a, b| product(*b).total_cmp(&product(*a)));
    let found = signs.nearest(&Quantized::new(&query), &|index| index % 2 == 0, 20);
    assert!(found.len() == 20 && found.iter().all(|chunk| chunk.0 % 2 == 0));
    assert!(even[..10].iter().all(|seed| found.contains(&ChunkKey(*seed as i64))));
}
