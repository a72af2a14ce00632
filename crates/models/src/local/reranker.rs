//! A cross-encoder, which reads a query and a passage together.

use tokenizers::TruncationDirection;

use super::encoder::Encoder;
use super::network::bert::Head;
use super::tokenizer::tokenizer_failed;
use crate::download::{Hub, Progress};
use crate::error::Result;
use crate::spec::catalog::CROSS_ENCODER;

/// With three markers, a query and a passage fit the model's window together.
const QUERY_TOKENS: usize = 96;
const PASSAGE_TOKENS: usize = 400;

pub struct Reranker(Encoder);

impl Reranker {
    pub fn name() -> String {
        CROSS_ENCODER.source.name()
    }

    /// Downloads what is missing, so it can take minutes.
    pub fn load(hub: &Hub, report: &dyn Fn(Progress)) -> Result<Self> {
        let folder = hub.fetch(&CROSS_ENCODER.source, report)?;
        Encoder::load(&CROSS_ENCODER, &folder, Head::Classifier).map(Self)
    }

    /// A query is unreadable if most of it is in a script that the model was not trained on.
    pub fn can_read(&self, query: &str) -> bool {
        self.0.scripts.share_of(query) >= 0.5
    }

    /// Returns the logit that `passage` answers `query`, roughly from -11 to 11.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        let tokenizer = &self.0.tokenizer;
        let encode = |text: &str, tokens| -> Result<_> {
            let mut encoding = tokenizer.encode(text, false).map_err(tokenizer_failed)?;
            encoding.truncate(tokens, 0, TruncationDirection::Right);
            encoding.take_overflowing();
            Ok(encoding)
        };
        let (query, passage) = (encode(query, QUERY_TOKENS)?, encode(passage, PASSAGE_TOKENS)?);
        let pair = tokenizer.post_process(query, Some(passage), true).map_err(tokenizer_failed)?;
        Ok(self.0.run(&pair)?.values.first().copied().unwrap_or_default())
    }
}
