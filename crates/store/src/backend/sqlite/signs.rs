//! The sign bits of one model's vectors, held in memory and scanned whole.

use std::ops::Range;

use itertools::Itertools;
use lorekeep_search::rank::Quantized;
use multiversion::multiversion;

use crate::error::{Result, StoreError};
use crate::model::ModelKey;
use crate::sql::Row;

/// Among many chunks, the nearest by Hamming distance miss too many of the truly nearest. This many
/// times as many are then measured against the query's whole values.
const SHORTLIST_FACTOR: usize = 24;
const BAND_FACTOR: usize = 4;
/// The width of a band is judged from one row in this many. A wrong guess costs only another band.
const SAMPLE_STEP: usize = 8;
/// The scan waits on memory, which is a third quicker when it is read at several places at once.
const STREAMS: usize = 4;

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
        passes: impl Fn(usize) -> bool,
        limit: usize,
    ) -> Vec<(i32, usize)> {
        let bits: Vec<u64> = query.signs().collect();
        if bits.len() != self.words || bits.is_empty() {
            return Vec::new();
        }
        let is_candidate = |index: usize| self.present[index] && passes(index);
        let mut found = by_hamming(&self.bits, &bits, is_candidate, SHORTLIST_FACTOR * limit);
        if found.len() >= SHORTLIST_FACTOR * limit {
            let mut products = query.products_with_signs();
            products.resize(8 * self.words, [0; 256]);
            let product = |(word, tables): (&u64, &[[i16; 256]; 8])| {
                let parts = word.to_le_bytes().into_iter().zip(tables);
                parts.map(|(byte, table)| i32::from(table[usize::from(byte)])).sum::<i32>()
            };
            for (distance, index) in &mut found {
                let row = &self.bits[*index * self.words..][..self.words];
                *distance = -row.iter().zip(products.as_chunks().0).map(product).sum::<i32>();
            }
        }
        found
    }
}

/// The `wanted` passing rows that differ from `query` in the fewest bits, with any ties.
fn by_hamming(
    rows: &[u64],
    query: &[u64],
    passes: impl Fn(usize) -> bool,
    wanted: usize,
) -> Vec<(i32, usize)> {
    let (distances, mut at_distance) = (distances(rows, query), vec![0; 64 * query.len() + 1]);
    for distance in distances.iter().step_by(SAMPLE_STEP) {
        at_distance[usize::from(*distance)] += SAMPLE_STEP;
    }
    // Testing a row costs more than measuring it, so the rows are tested in ever wider bands of distance.
    let (mut found, mut end, mut within, mut to_test) = (Vec::new(), 0, 0, wanted + wanted / 8 + 1);
    while found.len() < wanted && end < at_distance.len() {
        let start = end;
        while within < to_test && end < at_distance.len() {
            (within, end) = (within + at_distance[end], end + 1);
        }
        let mut band = in_band(&distances, start as u16..end as u16);
        // A test may miss the processor's cache. In a loop of its own, it waits for many at once.
        band.retain(|index| passes(*index));
        found.extend(band.into_iter().map(|index| (i32::from(distances[index]), index)));
        to_test = within * BAND_FACTOR;
    }
    if found.len() > wanted.max(1) {
        let (farthest, _) = *found.select_nth_unstable(wanted.max(1) - 1).1;
        found.retain(|(distance, _)| *distance <= farthest);
    }
    found
}

/// Few rows are in a band, so they are tested a block at a time.
#[multiversion(targets("x86_64+avx2"))]
fn in_band(distances: &[u16], band: Range<u16>) -> Vec<usize> {
    let (blocks, rest) = distances.as_chunks::<32>();
    let mut found = Vec::new();
    for (number, block) in blocks.iter().enumerate() {
        let mut mask = 0u32;
        for (bit, own) in block.iter().enumerate() {
            mask |= u32::from(own.wrapping_sub(band.start) < band.end - band.start) << bit;
        }
        while mask != 0 {
            found.push(32 * number + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
    }
    found.extend(
        rest.iter().positions(|own| band.contains(own)).map(|index| 32 * blocks.len() + index),
    );
    found
}

#[multiversion(targets("x86_64+popcnt"))]
fn distances(rows: &[u64], query: &[u64]) -> Vec<u16> {
    let mut all = vec![0; rows.len() / query.len()];
    // Both of our models have this width. A loop of a known length is unrolled.
    if let Ok(query) = <&[u64; 6]>::try_from(query) {
        let (rows, part) = (rows.as_chunks::<6>().0, all.len() / STREAMS);
        for offset in 0..part {
            for index in (0..STREAMS).map(|stream| stream * part + offset) {
                all[index] = distance(&rows[index], query);
            }
        }
        for index in STREAMS * part..rows.len() {
            all[index] = distance(&rows[index], query);
        }
    } else {
        for (slot, row) in all.iter_mut().zip(rows.chunks_exact(query.len())) {
            *slot = distance(row, query);
        }
    }
    all
}

#[inline(always)]
fn distance(row: &[u64], query: &[u64]) -> u16 {
    row.iter().zip(query).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as u16
}

#[test]
fn a_filter_that_few_rows_pass_still_gets_the_nearest_of_them() {
    for (width, step) in [(6, 1), (6, 97), (3, 7), (1, 5000)] {
        let rows = Vec::from_iter(
            (1..=3003 * width as u64).map(|n| n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        );
        let (query, own) = (&rows[..width], |index: usize| &rows[index * width..][..width]);
        let passing =
            (0..3003).step_by(step).map(|index| (i32::from(distance(own(index), query)), index));
        let mut expected = passing.sorted().collect_vec();
        let farthest = expected.get(19).map_or(i32::MAX, |(distance, _)| *distance);
        expected.retain(|(distance, _)| *distance <= farthest);
        let found = by_hamming(&rows, query, |index| index % step == 0, 20);
        assert_eq!(found.into_iter().sorted().collect_vec(), expected);
    }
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
    let mut found = signs.shortlist(&Quantized::new(&query), |index| index % 2 == 0, 20);
    found.sort_unstable();
    assert!(found.iter().all(|(_, index)| index % 2 == 0));
    assert!(even[..10].iter().all(|seed| found[..20].iter().any(|(_, index)| index == seed)));
}
