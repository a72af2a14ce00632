//! A cross-encoder, which reads a query and a passage together.

use tokenizers::{Tokenizer, TruncationDirection};

use crate::bert::Head;
use crate::catalog::CROSS_ENCODER;
use crate::download::{Hub, Progress};
use crate::encoder::{Encoder, load_tokenizer, tokenizer_failed};
use crate::error::Result;
use crate::scripts::KnownScripts;

/// Together, with three markers, within the model's 512 positions.
const QUERY_TOKENS: usize = 96;
const PASSAGE_TOKENS: usize = 400;

pub struct Reranker {
    tokenizer: Tokenizer,
    scripts: KnownScripts,
    encoder: Encoder,
}

impl Reranker {
    pub const NAME: &str = CROSS_ENCODER.name;

    /// Downloads what is missing, so it can take minutes.
    pub fn load(hub: &Hub, report: &dyn Fn(Progress)) -> Result<Self> {
        let folder = hub.fetch(&CROSS_ENCODER, report)?;
        let encoder = Encoder::load(&folder.join("model.safetensors"), Head::Classifier)?;
        let tokenizer = load_tokenizer(&folder.join("tokenizer.json"))?;
        Ok(Self { scripts: KnownScripts::of(&tokenizer), tokenizer, encoder })
    }

    /// False if most of it is in a script that the model was not trained on.
    pub fn can_read(&self, query: &str) -> bool {
        self.scripts.share_of(query) >= 0.5
    }

    /// The logit that `passage` answers `query`: roughly from -11 to 11.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        let encode = |text: &str, tokens| {
            let mut encoding = self.tokenizer.encode(text, false)?;
            encoding.truncate(tokens, 0, TruncationDirection::Right);
            encoding.take_overflowing();
            Ok(encoding)
        };
        let pair = encode(query, QUERY_TOKENS)
            .and_then(|query| {
                self.tokenizer.post_process(query, Some(encode(passage, PASSAGE_TOKENS)?), true)
            })
            .map_err(tokenizer_failed)?;
        Ok(self.encoder.run(&pair)?.values.first().copied().unwrap_or_default())
    }
}
