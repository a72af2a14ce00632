//! Spreads out the vectors of a model that crowds them together. Their signs would otherwise all be alike.

use std::sync::LazyLock;

use crate::embedder::{Embedding, unit};

/// Stored vectors depend on this file, so a new one needs a new identity for the model.
pub(super) static OF_GRANITE: LazyLock<Centring> =
    LazyLock::new(|| Centring::from_bytes(include_bytes!("granite-centring.bin")));

/// The usual value of each dimension, over many texts.
pub struct Centring {
    text_means: Vec<f32>,
    token_means: Vec<f32>,
    token_spreads: Vec<f32>,
}

impl Centring {
    pub(crate) fn measure(texts: &[Embedding]) -> Self {
        fn means<'a>(
            rows: impl Iterator<Item = &'a Vec<f32>>,
            value: impl Fn(usize, f32) -> f32,
        ) -> Vec<f32> {
            let rows = Vec::from_iter(rows);
            let mean = |index: usize| {
                rows.iter().map(|row| value(index, row[index])).sum::<f32>() / rows.len() as f32
            };
            (0..rows.first().map_or(0, |row| row.len())).map(mean).collect()
        }
        let tokens = || texts.iter().flat_map(|text| &text.tokens).map(|token| &token.vector);
        let token_means = means(tokens(), |_, x| x);
        let variances = means(tokens(), |index, x| (x - token_means[index]).powi(2));
        Self {
            text_means: means(texts.iter().map(|text| &text.vector), |_, x| x),
            token_spreads: variances.into_iter().map(f32::sqrt).collect(),
            token_means,
        }
    }

    pub(crate) fn apply(&self, text: &mut Embedding) {
        text.vector =
            unit(text.vector.iter().zip(&self.text_means).map(|(x, mean)| x - mean).collect());
        for token in &mut text.tokens {
            let values = token.vector.iter().zip(&self.token_means).zip(&self.token_spreads);
            token.vector = unit(values.map(|((x, mean), spread)| (x - mean) / spread).collect());
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let all = self.text_means.iter().chain(&self.token_means).chain(&self.token_spreads);
        all.flat_map(|x| x.to_le_bytes()).collect()
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let all = Vec::from_iter(bytes.as_chunks().0.iter().map(|x| f32::from_le_bytes(*x)));
        let part = |index: usize| all[index * all.len() / 3..(index + 1) * all.len() / 3].to_vec();
        Self { text_means: part(0), token_means: part(1), token_spreads: part(2) }
    }
}
