//! The sign bits of one model's vectors, held in memory and scanned whole.

use lorekeep_search::rank::Quantized;
use multiversion::multiversion;

use crate::error::{Result, StoreError};
use crate::model::ModelKey;
use crate::sql::Row;

/// Among many chunks, the nearest by Hamming distance miss too many of the truly nearest. This many
/// times as many are then measured against the query's whole values.
const SHORTLIST_FACTOR: usize = 16;

/// SQLite encrypts whole pages, so its vectors need no codec.
pub(super) fn read_vector(row: &Row<'_>) -> Result<Quantized> {
    Quantized::from_bytes(row.get("vector")?).ok_or(StoreError::Damaged("a vector"))
}

/// There is a row for each position up to the last that has a vector.
pub(super) struct Signs {
    pub(super) model: ModelKey,
    words: usize,
    bits: Vec<u64>,
    present: Vec<bool>,
}

impl Signs {
    pub(super) fn new(model: ModelKey) -> Self {
        Self { model, words: 0, bits: Vec::new(), present: Vec::new() }
    }

    pub(super) fn set(&mut self, index: usize, vector: &Quantized) {
        if self.words == 0 {
            self.words = vector.signs().count();
        }
        if index >= self.present.len() {
            self.present.resize(index + 1, false);
            self.bits.resize((index + 1) * self.words, 0);
        }
        self.present[index] = true;
        let row = &mut self.bits[index * self.words..][..self.words];
        for (slot, word) in row.iter_mut().zip(vector.signs()) {
            *slot = word;
        }
    }

    /// Puts the row `last` in the place of the row `index`.
    pub(super) fn swap_remove(&mut self, index: usize, last: usize) {
        if last < self.present.len() {
            self.present[index] = self.present[last];
            self.bits.copy_within(last * self.words.., index * self.words);
            self.present.truncate(last);
            self.bits.truncate(last * self.words);
        } else if let Some(present) = self.present.get_mut(index) {
            *present = false;
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.bits.shrink_to_fit();
        self.present.shrink_to_fit();
    }

    /// Lists rows that pass, with their distances, in any order. The nearest `limit` are among them.
    pub(super) fn shortlist(
        &self,
        query: &Quantized,
        passes: &dyn Fn(usize) -> bool,
        limit: usize,
    ) -> Vec<(i32, usize)> {
        let bits: Vec<u64> = query.signs().collect();
        if bits.len() != self.words || bits.is_empty() {
            return Vec::new();
        }
        let is_candidate = |index: usize| self.present[index] && passes(index);
        let mut found = by_hamming(&self.bits, &bits, &is_candidate, SHORTLIST_FACTOR * limit);
        if found.len() >= SHORTLIST_FACTOR * limit {
            let products = query.products_with_signs();
            for (distance, index) in &mut found {
                let row = &self.bits[*index * self.words..][..self.words];
                let bytes = row.iter().flat_map(|word| word.to_le_bytes());
                let parts = bytes.zip(&products).map(|(byte, table)| table[usize::from(byte)]);
                *distance = -parts.map(i32::from).sum::<i32>();
            }
        }
        found
    }
}

/// The `wanted` passing rows that differ from `query` in the fewest bits, with any ties.
#[multiversion(targets("x86_64+popcnt"))]
fn by_hamming(
    rows: &[u64],
    query: &[u64],
    passes: &dyn Fn(usize) -> bool,
    wanted: usize,
) -> Vec<(i32, usize)> {
    let mut farthest = 64 * query.len();
    let (mut found, mut at_distance, mut within) = (Vec::new(), vec![0; farthest + 1], 0);
    for (index, row) in rows.chunks_exact(query.len()).enumerate() {
        let distance =
            row.iter().zip(query).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as usize;
        // The distance comes first, since it rules out nearly all without a look at their attributes.
        if distance <= farthest && passes(index) {
            found.push((distance as i32, index));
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
    let mut signs = Signs::new(ModelKey(1));
    (0..3000).for_each(|seed| signs.set(seed, &Quantized::new(&vector(seed))));
    let query = vector(1234);
    let product =
        |seed: usize| query.iter().zip(vector(seed)).map(|(x, y)| x * y.signum()).sum::<f32>();
    let mut even: Vec<_> = (0..3000).step_by(2).collect();
    even.sort_by(|a, b| product(*b).total_cmp(&product(*a)));
    let mut found = signs.shortlist(&Quantized::new(&query), &|index| index % 2 == 0, 20);
    found.sort_unstable();
    assert!(found.iter().all(|(_, index)| index % 2 == 0));
    assert!(even[..10].iter().all(|seed| found[..20].iter().any(|(_, index)| index == seed)));
}
