//! Puts any model's similarities on one scale.
//!
//! Unrelated texts have a cosine near 0 under one model and near 0.75 under another, so thresholds
//! would not carry over. They are all set on the English model's scale, and others are mapped to it.

use super::late_interaction::TokenMatcher;
use super::quantized::{Quantized, TokenSigns};

/// The English model gives these similarities for [`Calibration::UNRELATED`].
const ENGLISH_MODEL: Calibration =
    Calibration { cosine: 0.03, tokens: 0.13, fitted: Some(FittedModel::English) };

/// These models have ranking weights and a judge of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FittedModel {
    English,
    Multilingual,
}

impl FittedModel {
    fn of(identity: &str) -> Option<Self> {
        match identity {
            "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9" => {
                Some(Self::English)
            }
            "ibm-granite/granite-embedding-97m-multilingual-r2@d0638e6c9b1f30388df3fd3187951b547c422883" => {
                Some(Self::Multilingual)
            }
            _ => None,
        }
    }
}

/// The usual similarities between unrelated texts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calibration {
    cosine: f32,
    tokens: f32,
    /// With any other model, the English one's weights apply, and the judge reads only cosines.
    pub fitted: Option<FittedModel>,
}

impl Calibration {
    pub const UNRELATED: [&str; 6] = [
        "Simmer the lentils until soft, then add cumin",
        "Quarterly revenue fell short of analyst forecasts",
        "A null pointer crashed the linker on startup",
        "Her violin recital ended with two encores",
        "Glaciers carved these valleys long before humans arrived",
        "Our goalkeeper was sent off in extra time",
    ];

    /// Takes a model's identity, and its vector and token vectors for each of [`Self::UNRELATED`].
    pub fn measure(identity: &str, texts: &[(&[f32], Vec<&[f32]>)]) -> Self {
        let (mut cosines, mut matches) = (Vec::new(), Vec::new());
        for (index, (vector, tokens)) in texts.iter().enumerate() {
            let (vector, matcher) = (Quantized::new(vector), TokenMatcher::new(tokens));
            for (other, other_tokens) in &texts[..index] {
                cosines.extend(vector.cosine(&Quantized::new(other)));
                let signs = TokenSigns::new(other_tokens.iter().copied());
                matches.extend(matcher.best_matches(&signs).unwrap_or_default());
            }
        }
        let mean =
            |values: &[f32]| (values.iter().sum::<f32>() / values.len().max(1) as f32).min(0.95);
        Self { cosine: mean(&cosines), tokens: mean(&matches), fitted: FittedModel::of(identity) }
    }

    pub fn cosine(&self, a: &Quantized, b: &Quantized) -> Option<f32> {
        Some(rescale(a.cosine(b)?, self.cosine, ENGLISH_MODEL.cosine))
    }

    pub(crate) fn token_match(&self, similarity: f32) -> f32 {
        rescale(similarity, self.tokens, ENGLISH_MODEL.tokens)
    }
}

fn rescale(similarity: f32, floor: f32, wanted_floor: f32) -> f32 {
    1.0 - (1.0 - similarity) * (1.0 - wanted_floor) / (1.0 - floor)
}
