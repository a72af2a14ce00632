//! What an embedder is, and which ones can be chosen.

use std::ops::Range;

use crate::catalog::MINILM;
use crate::download::{Hub, Progress};
use crate::error::Result;
use crate::local::LocalEmbedder;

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
}

#[derive(Debug, Clone, PartialEq)]
pub struct TokenVector {
    /// Bytes of the text.
    pub span: Range<usize>,
    /// Of unit length.
    pub vector: Vec<f32>,
}

pub trait Embedder: Send + Sync {
    /// Equal only for embedders whose vectors can be compared.
    fn identity(&self) -> &str;

    /// One embedding for each text, in order. No text is cut short.
    fn embed(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Embedding>>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EmbedderChoice {
    Default,
}

impl EmbedderChoice {
    pub fn name(&self) -> String {
        match self {
            Self::Default => MINILM.name.to_owned(),
        }
    }

    /// Downloads what is missing, so it can take minutes.
    pub fn load(&self, hub: &Hub, report: &dyn Fn(Progress)) -> Result<Box<dyn Embedder>> {
        match self {
            Self::Default => {
                let folder = hub.fetch(&MINILM, report)?;
                let identity = format!("{}@{}", MINILM.repository, MINILM.revision);
                Ok(Box::new(LocalEmbedder::load(identity, &folder)?))
            }
        }
    }
}
