//! Runs a BERT-style network on one sequence of tokens.

use std::path::Path;
use std::sync::Arc;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::{Encoding, Tokenizer};

use crate::error::{ModelError, Result, unavailable};

thread_local! {
    // One core for each caller: texts are short, so callers in parallel beat a parallel kernel.
    static ONE_CORE: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(crate) struct Encoder {
    model: Model,
    output: NodeId,
}

impl Encoder {
    pub(crate) fn from_onnx(path: &Path) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| {
            unavailable(format!("cannot load {}", path.display()), error)
        };
        let model = ModelOptions::with_all_ops()
            .prepack_weights(true)
            .load_file(path)
            .map_err(|error| failed(&error))?;
        let output = *model.output_ids().first().ok_or_else(|| failed(&"it has no output"))?;
        Ok(Self { model, output })
    }

    /// The network's first output, flattened. One text at a time: a quantised model's output
    /// would otherwise depend on the rest of the batch.
    pub(crate) fn run(&self, encoding: &Encoding) -> Result<Vec<f32>> {
        let inputs = [
            ("input_ids", encoding.get_ids()),
            ("attention_mask", encoding.get_attention_mask()),
            ("token_type_ids", encoding.get_type_ids()),
        ];
        let inputs = inputs.into_iter().filter_map(|(name, values)| {
            let values: Vec<i32> = values.iter().map(|value| value.cast_signed()).collect();
            Some((
                self.model.find_node(name)?,
                NdTensor::from_data([1, values.len()], values).into(),
            ))
        });
        let options = RunOptions::default().with_thread_pool(Some(ONE_CORE.with(Arc::clone)));
        let failed = |error: &dyn std::fmt::Display| {
            ModelError::Rejected(format!("the model failed: {error}"))
        };
        let [output] = self
            .model
            .run_n(inputs.collect(), [self.output], Some(options))
            .map_err(|error| failed(&error))?;
        Ok(Tensor::<f32>::try_from(output).map_err(|error| failed(&error))?.to_vec())
    }
}

/// Without the padding and silent truncation that `tokenizer.json` usually asks for.
pub(crate) fn load_tokenizer(folder: &Path) -> Result<Tokenizer> {
    let path = folder.join("tokenizer.json");
    let failed = |error| unavailable(format!("cannot load {}", path.display()), error);
    let mut tokenizer = Tokenizer::from_file(&path).map_err(failed)?;
    tokenizer.with_padding(None).with_truncation(None).map_err(failed)?;
    // A memory that mentions "[SEP]" is text like any other.
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

pub(crate) fn tokenizer_failed(error: tokenizers::Error) -> ModelError {
    ModelError::Rejected(format!("the tokenizer failed: {error}"))
}
