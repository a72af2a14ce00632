//! The compact forms in which vectors are stored and compared.

use multiversion::multiversion;

/// A unit vector at one byte a dimension.
#[derive(Debug, Clone, PartialEq)]
pub struct Quantized {
    scale: f32,
    values: Vec<i8>,
}

impl Quantized {
    pub fn new(vector: &[f32]) -> Self {
        let scale = vector.iter().fold(f32::MIN_POSITIVE, |max, x| max.max(x.abs())) / 127.0;
        Self { scale, values: vector.iter().map(|x| (x / scale).round() as i8).collect() }
    }

    /// Returns `None` if the widths differ.
    pub fn cosine(&self, other: &Self) -> Option<f32> {
        (self.values.len() == other.values.len())
            .then(|| dot(&self.values, &other.values) as f32 * self.scale * other.scale)
    }

    /// Packs the vector at one bit a dimension, for a scan by Hamming distance.
    pub fn signs(&self) -> impl Iterator<Item = u64> + '_ {
        let word =
            |values: &[i8]| values.iter().rev().fold(0, |bits, &x| bits << 1 | u64::from(x > 0));
        self.values.chunks(64).map(word)
    }

    /// Builds a table for each byte of another vector's [`Self::signs`]. An entry sums the values
    /// here whose bits that byte sets, so the total of the entries rises with the dot product.
    pub fn products_with_signs(&self) -> Vec<[i16; 256]> {
        let table = |values: &[i8]| {
            let mut table = [0; 256];
            for signs in 1..256usize {
                let value = values.get(signs.trailing_zeros() as usize).copied().unwrap_or(0);
                table[signs] = table[signs & (signs - 1)] + i16::from(value);
            }
            table
        };
        self.values.chunks(8).map(table).collect()
    }

    /// Writes the scale, little-endian, and then the values.
    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.values.iter().map(|x| x.cast_unsigned());
        self.scale.to_le_bytes().into_iter().chain(values).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (scale, values) = bytes.split_first_chunk()?;
        let values = values.iter().map(|x| x.cast_signed()).collect();
        Some(Self { scale: f32::from_le_bytes(*scale), values })
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(one: &[i8], other: &[i8]) -> i32 {
    one.iter().zip(other).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

/// The vectors of a chunk's tokens at one bit a dimension, one token after another.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TokenSigns(pub Vec<u8>);

impl TokenSigns {
    pub fn new<'a>(tokens: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let byte =
            |values: &[f32]| values.iter().rev().fold(0, |bits, &x| bits << 1 | u8::from(x > 0.0));
        Self(tokens.into_iter().flat_map(|token| token.chunks(8).map(byte)).collect())
    }
}
