//! The interface of an embedder. Every vector that it gives has unit length.

use std::ops::Range;

use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Query,
    Passage,
}

/// Some models, such as E5 and Nomic's, expect these before each text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prefixes {
    pub query: String,
    pub passage: String,
}

impl Prefixes {
    pub(crate) fn of(&self, purpose: Purpose) -> &str {
        match purpose {
            Purpose::Query => &self.query,
            Purpose::Passage => &self.passage,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Embedding {
    pub vector: Vec<f32>,
    /// A remote provider gives no token vectors.
    pub tokens: Vec<TokenVector>,
    /// The share of the text's letters that are in a script which the model was trained on.
    pub legibility: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TokenVector {
    /// The span is in bytes of the text.
    pub span: Range<usize>,
    pub vector: Vec<f32>,
}

pub trait Embedder: Send + Sync {
    /// The identity differs between embedders whose vectors cannot be compared.
    fn identity(&self) -> &str;

    /// A provider could swap the model behind its name, so it gives the vector of a fixed text.
    fn fingerprint(&self) -> Option<&[f32]> {
        None
    }

    /// Returns one embedding for each text, in order. No text is cut short.
    fn embed(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Embedding>>;
}

pub(crate) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x /= length);
    vector
}
