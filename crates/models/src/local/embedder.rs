//! An embedder that runs in this process.

use std::path::Path;

use tokenizers::{Encoding, TruncationDirection};

use super::encoder::{Encoder, Output};
use super::network::bert::Head;
use super::tokenizer::tokenizer_failed;
use crate::embedder::{Embedder, Embedding, Purpose, TokenVector, unit};
use crate::error::{Result, cannot_load};
use crate::spec::{ModelSpec, Pooling};

/// The tokens that open and close every input.
const MARKERS: usize = 2;

pub(crate) struct LocalEmbedder {
    identity: String,
    spec: ModelSpec,
    encoder: Encoder,
}

impl LocalEmbedder {
    pub(crate) fn load(spec: &ModelSpec, folder: &Path) -> Result<Self> {
        let (identity, encoder) = (spec.identity()?, Encoder::load(spec, folder, Head::None)?);
        let embedder = Self { identity, spec: spec.clone(), encoder };
        // A model that loads but cannot run should say so once, not fail every job.
        let trial = embedder.embed_one("ready", Purpose::Passage);
        trial.map_err(|error| cannot_load(&folder.join(spec.network), error))?;
        Ok(embedder)
    }

    /// Pools over the whole text, however many windows it takes.
    fn embed_one(&self, text: &str, purpose: Purpose) -> Result<Embedding> {
        let prefix = self.spec.prefixes.of(purpose);
        let (mut sum, mut tokens) = (Vec::new(), Vec::new());
        for window in self.windows(&format!("{prefix}{text}"))? {
            let Output { values, width } = self.encoder.run(&window)?;
            sum.resize(width, 0.0);
            let pooled_rows = if self.spec.pooling == Pooling::First { 1 } else { window.len() };
            for row in values.chunks_exact(width).take(pooled_rows) {
                sum.iter_mut().zip(row).for_each(|(total, x)| *total += x);
            }
            // Some exports pool for themselves, and give no token vectors.
            let rows = values.chunks_exact(width).filter(|_| values.len() == width * window.len());
            let places = window.get_special_tokens_mask().iter().zip(window.get_offsets());
            for (row, (&is_marker, &(start, end))) in rows.zip(places) {
                if is_marker == 0 && end > prefix.len() {
                    let span = start.saturating_sub(prefix.len())..end - prefix.len();
                    tokens.push(TokenVector { span, vector: unit(row.to_vec()) });
                }
            }
        }
        let mut embedding = Embedding {
            vector: unit(sum),
            tokens,
            legibility: self.encoder.scripts.share_of(text),
        };
        self.spec.centring.inspect(|centring| centring.apply(&mut embedding));
        Ok(embedding)
    }

    fn windows(&self, text: &str) -> Result<Vec<Encoding>> {
        let tokenizer = &self.encoder.tokenizer;
        let mut first = tokenizer.encode(text, false).map_err(tokenizer_failed)?;
        let room = self.spec.window.saturating_sub(MARKERS).max(1);
        first.truncate(room, 0, TruncationDirection::Right);
        let rest = first.take_overflowing();
        let add_markers =
            |window| tokenizer.post_process(window, None, true).map_err(tokenizer_failed);
        std::iter::once(first).chain(rest).map(add_markers).collect()
    }
}

impl Embedder for LocalEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn embed(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Embedding>> {
        texts.iter().map(|text| self.embed_one(text, purpose)).collect()
    }
}
