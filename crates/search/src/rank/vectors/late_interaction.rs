//! Late interaction: for each token of the query, its best match among a chunk's tokens.

use multiversion::multiversion;

use super::quantized::TokenSigns;

const LANES: usize = 16;
type Lanes = [i16; LANES];

/// The query's token vectors, as tables of their dot product with every possible byte of signs.
/// Matching a stored token against sixteen of the query's then takes one addition a byte.
pub(crate) struct TokenMatcher {
    tokens: usize,
    tables: Vec<Vec<[Lanes; 256]>>,
}

/// A unit vector's dot product with signs is at most the root of its width.
const SCALE: f32 = 32_000.0;
/// A cosine shrinks by the root of 2/π when one side keeps only its signs.
const SIGN_LOSS: f32 = 0.798;

impl TokenMatcher {
    pub(crate) fn new(vectors: &[&[f32]]) -> Self {
        let width = vectors.first().map_or(0, |vector| vector.len());
        let scale = SCALE / (width as f32).sqrt();
        let table = |block: &[&[f32]], byte: usize| {
            let column = |bit: usize| -> Lanes {
                let value = |lane: usize| block.get(lane)?.get(8 * byte + bit);
                std::array::from_fn(|lane| value(lane).map_or(0, |x| (x * scale) as i16))
            };
            let columns: [Lanes; 8] = std::array::from_fn(column);
            let mut table = [[0; LANES]; 256];
            table[0] =
                std::array::from_fn(|lane| -columns.iter().map(|column| column[lane]).sum::<i16>());
            for signs in 1..256usize {
                let (without, column) =
                    (table[signs & (signs - 1)], columns[signs.trailing_zeros() as usize]);
                table[signs] =
                    std::array::from_fn(|lane| without[lane] + column[lane] + column[lane]);
            }
            table
        };
        let bytes_per_token = width.div_ceil(8);
        let tables = vectors
            .chunks(LANES)
            .map(|block| (0..bytes_per_token).map(|byte| table(block, byte)).collect());
        Self { tokens: vectors.len(), tables: tables.collect() }
    }

    /// Estimates a cosine for each of the query's tokens. Returns `None` if either side has no
    /// tokens.
    pub(crate) fn best_matches(&self, signs: &TokenSigns) -> Option<Vec<f32>> {
        if self.tokens == 0 || signs.0.is_empty() {
            return None;
        }
        let dots =
            self.tables.iter().flat_map(|tables| best_in(tables, &signs.0)).take(self.tokens);
        Some(dots.map(|dot| f32::from(dot) / (SCALE * SIGN_LOSS)).collect())
    }
}

/// There is a table for each byte of a token.
#[multiversion(targets("x86_64+avx2"))]
fn best_in(tables: &[[Lanes; 256]], signs: &[u8]) -> Lanes {
    let mut best = [i16::MIN; LANES];
    for token in signs.chunks_exact(tables.len()) {
        let mut dot: Lanes = [0; LANES];
        for (table, byte) in tables.iter().zip(token) {
            let part = &table[usize::from(*byte)];
            dot = std::array::from_fn(|lane| dot[lane].wrapping_add(part[lane]));
        }
        best = std::array::from_fn(|lane| best[lane].max(dot[lane]));
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_give_the_plain_dot_product() {
        let vector = |seed: usize| {
            let raw: Vec<_> = (0..100).map(|i| ((seed * 131 + i * i) as f32).sin()).collect();
            let length = raw.iter().map(|x| x * x).sum::<f32>().sqrt();
            raw.into_iter().map(|x| x / length).collect::<Vec<_>>()
        };
        let (query, stored): (Vec<_>, Vec<_>) =
            ((0..20).map(vector).collect(), (15..25).map(vector).collect());
        let matcher = TokenMatcher::new(&query.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let found =
            matcher.best_matches(&TokenSigns::new(stored.iter().map(Vec::as_slice))).unwrap();
        assert_eq!(found.len(), 20);
        for (token, found) in query.iter().zip(found) {
            let dot = |other: &Vec<f32>| {
                token.iter().zip(other).map(|(x, y)| x * y.signum()).sum::<f32>()
            };
            let expected = stored.iter().map(dot).fold(f32::MIN, f32::max) / 10.0 / SIGN_LOSS;
            assert!((found - expected).abs() < 0.005, "{found} {expected}");
        }
    }
}
