//! A tokenizer and a BERT-style network, which runs on one sequence of tokens.

use std::fmt::Display;
use std::path::Path;

use rten::{Model, ModelOptions, NodeId, RunOptions, ValueOrView};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::{Encoding, Tokenizer};

use super::network::bert::{self, Head};
use super::network::{Inputs, modern_bert};
use super::threads::ModelThread;
use super::tokenizer;
use crate::error::{ModelError, Result, cannot_load};
use crate::spec::{ModelSpec, Scripts, TOKENIZER};

pub(crate) struct Encoder {
    pub(super) tokenizer: Tokenizer,
    pub(super) scripts: Scripts,
    model: Model,
    output: NodeId,
    /// A network that takes vectors rather than token ids needs these tables.
    tables: Option<Box<dyn Inputs>>,
}

/// Rows of `width` numbers: one for each token, or one for the whole text.
pub(crate) struct Output {
    pub(crate) values: Vec<f32>,
    pub(crate) width: usize,
}

impl Encoder {
    /// An ONNX network has its own head, so `head` applies only to a safetensors file.
    pub(crate) fn load(spec: &ModelSpec, folder: &Path, head: Head) -> Result<Self> {
        let load =
            if spec.token_layers.is_some() { tokenizer::load_byte_pairs } else { tokenizer::load };
        let tokenizer = load(&folder.join(TOKENIZER))?;
        let scripts = spec.scripts.clone().unwrap_or_else(|| Scripts::of_vocabulary(&tokenizer));
        let network = &folder.join(spec.network);
        let mut options = ModelOptions::with_all_ops();
        options.prepack_weights(true);
        let (model, tables) = if network.extension().is_some_and(|extension| extension == "onnx") {
            (options.load_file(network), None)
        } else {
            let (onnx, tables) = match spec.token_layers {
                Some(layers) => modern_bert::build(network, layers)?,
                None => bert::build(network, head)?,
            };
            (options.load(onnx), Some(tables))
        };
        let model = model.map_err(|error| cannot_load(network, error))?;
        let output =
            *model.output_ids().first().ok_or_else(|| cannot_load(network, "it has no output"))?;
        Ok(Self { tokenizer, scripts, model, output, tables })
    }

    /// Runs one text at a time, since a quantised model's output would depend on the rest of a
    /// batch.
    pub(crate) fn run(&self, encoding: &Encoding) -> Result<Output> {
        let failed =
            |error: &dyn Display| ModelError::Rejected(format!("the model failed: {error}"));
        let ids = |values: &[u32]| -> ValueOrView<'_> {
            let ids: Vec<_> = values.iter().map(|id| id.cast_signed()).collect();
            NdTensor::from_data([1, values.len()], ids).into()
        };
        let inputs = match &self.tables {
            Some(tables) => {
                let inputs = tables.of(encoding).map_err(|error| failed(&error))?;
                inputs.into_iter().map(|(name, value)| (name, value.into())).collect()
            }
            None => vec![
                ("input_ids", ids(encoding.get_ids())),
                ("attention_mask", ids(encoding.get_attention_mask())),
                ("token_type_ids", ids(encoding.get_type_ids())),
            ],
        };
        let node = |(name, value)| Some((self.model.find_node(name)?, value));
        let inputs = inputs.into_iter().filter_map(node);
        let thread = ModelThread::take();
        let options = RunOptions::default().with_thread_pool(Some(thread.pool()));
        let outcome = self.model.run_n(inputs.collect(), [self.output], Some(options));
        drop(thread);
        let [output] = outcome.map_err(|error| failed(&error))?;
        let output = Tensor::<f32>::try_from(output).map_err(|error| failed(&error))?;
        if output.is_empty() || !output.iter().all(|x| x.is_finite()) {
            return Err(failed(&"its output is empty or not a number"));
        }
        Ok(Output { width: output.shape().last().copied().unwrap_or(1), values: output.to_vec() })
    }
}
