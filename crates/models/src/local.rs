//! An embedder that runs in this process.

use std::path::Path;

use tokenizers::{Encoding, Tokenizer, TruncationDirection};

use crate::embedder::{Embedder, Embedding, Purpose, TokenVector};
use crate::encoder::{Encoder, load_tokenizer, tokenizer_failed};
use crate::error::Result;

/// The longest input that the model was trained on, less its two markers.
const WINDOW_TOKENS: usize = 254;

pub(crate) struct LocalEmbedder {
    identity: String,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl LocalEmbedder {
    pub(crate) fn load(identity: String, folder: &Path) -> Result<Self> {
        let encoder = Encoder::from_onnx(&folder.join("onnx/model_quantized.onnx"))?;
        Ok(Self { identity, tokenizer: load_tokenizer(folder)?, encoder })
    }

    /// The mean over all tokens, however many windows they take.
    fn embed_one(&self, text: &str) -> Result<Embedding> {
        let (mut sum, mut tokens) = (Vec::new(), Vec::new());
        for window in self.windows(text)? {
            let states = self.encoder.run(&window)?;
            let width = (states.len() / window.len().max(1)).max(1);
            sum.resize(width, 0.0);
            for (i, state) in states.chunks_exact(width).enumerate() {
                sum.iter_mut().zip(state).for_each(|(total, x)| *total += x);
                if window.get_special_tokens_mask().get(i) == Some(&0) {
                    let (start, end) = window.get_offsets()[i];
                    tokens.push(TokenVector { span: start..end, vector: unit(state.to_vec()) });
                }
            }
        }
        Ok(Embedding { vector: unit(sum), tokens })
    }

    fn windows(&self, text: &str) -> Result<Vec<Encoding>> {
        let mut first = self.tokenizer.encode(text, false).map_err(tokenizer_failed)?;
        first.truncate(WINDOW_TOKENS, 0, TruncationDirection::Right);
        let rest = first.take_overflowing();
        let add_markers =
            |window| self.tokenizer.post_process(window, None, true).map_err(tokenizer_failed);
        std::iter::once(first).chain(rest).map(add_markers).collect()
    }
}

impl Embedder for LocalEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn embed(&self, texts: &[&str], _purpose: Purpose) -> Result<Vec<Embedding>> {
        texts.iter().map(|text| self.embed_one(text)).collect()
    }
}

pub(crate) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let norm = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|x| *x /= norm);
    vector
}
