//! What an embedder is.

use std::ops::Range;

use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Query,
    Passage,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Embedding {
    /// Of unit length.
    pub vector: Vec<f32>,
    /// Empty from a remote provider.
    pub tokens: Vec<TokenVector>,
    /// The share of the text's letters that are in a script which the model was trained on.
    pub legibility: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TokenVector {
    /// Bytes of the text.
    pub span: Range<usize>,
    /// Of unit length.
    pub vector: Vec<f32>,
}

pub trait Embedder: Send + Sync {
    /// Differs between embedders whose vectors cannot be compared.
    fn identity(&self) -> &str;

    /// The vector of a fixed text, from a provider that could swap the model behind its name.
    fn fingerprint(&self) -> Option<&[f32]> {
        None
    }

    /// One embedding for each text, in order. No text is cut short.
    fn embed(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Embedding>>;
}

pub(crate) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x /= length);
    vector
}
