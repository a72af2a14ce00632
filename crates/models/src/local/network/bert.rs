//! Builds a network for a BERT model that is published only as weights.

use std::io;
use std::path::Path;

use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use serde::Deserialize;
use tokenizers::Encoding;

use super::inputs::Inputs;
use super::onnx::{Attribute, Graph};
use super::weights::Weights;
use crate::error::{Result, cannot_load};
use crate::files::read_json;

/// The network's input has one row for each token.
const INPUT: &str = "embeddings";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Head {
    /// The output has a row for each token.
    None,
    /// The output is the text's logit.
    Classifier,
}

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: Option<f32>,
}

struct InputTables {
    weights: Weights,
    width: usize,
}

impl Inputs for InputTables {
    fn of(&self, encoding: &Encoding) -> io::Result<Vec<(&'static str, Tensor)>> {
        let mut sums = vec![0.0; encoding.len() * self.width];
        let tokens = encoding.get_ids().iter().zip(encoding.get_type_ids());
        let tokens = tokens.zip(sums.chunks_exact_mut(self.width));
        for (position, ((&id, &segment), sum)) in tokens.enumerate() {
            let rows =
                [("word", id as usize), ("position", position), ("token_type", segment as usize)];
            for (table, row) in rows {
                let values =
                    self.weights.row(&format!("embeddings.{table}_embeddings.weight"), row)?;
                sum.iter_mut().zip(values).for_each(|(total, x)| *total += x);
            }
        }
        Ok(vec![(INPUT, Tensor::from_data(&[encoding.len(), self.width], sums))])
    }
}

/// Returns the network as ONNX. `config.json` lies beside `safetensors`.
pub(crate) fn build(safetensors: &Path, head: Head) -> Result<(Vec<u8>, Box<dyn Inputs>)> {
    let config_path = safetensors.with_file_name("config.json");
    let unusable = |cause: &dyn std::fmt::Display| cannot_load(&config_path, cause);
    let json: serde_json::Value =
        read_json(&config_path)?.ok_or_else(|| unusable(&"it is missing"))?;
    let family = json["model_type"].as_str().unwrap_or("unnamed");
    if family != "bert"
        || json["hidden_act"] != "gelu"
        || json["position_embedding_type"].as_str().is_some_and(|kind| kind != "absolute")
    {
        return Err(unusable(&format!(
            "this {family} model needs an ONNX export; only plain BERT runs from safetensors"
        )));
    }
    let config = Config::deserialize(&json).map_err(|error| unusable(&error))?;
    if config.hidden_size == 0 || !config.hidden_size.is_multiple_of(config.num_attention_heads) {
        return Err(unusable(&"hidden_size must be a multiple of num_attention_heads"));
    }
    let weights = Weights::open(safetensors).map_err(|error| cannot_load(safetensors, error))?;
    let builder = Builder { graph: Graph::default(), weights: &weights, config: &config };
    let onnx = builder.network(head).map_err(|error| cannot_load(safetensors, error))?;
    Ok((onnx, Box::new(InputTables { weights, width: config.hidden_size })))
}

struct Builder<'a> {
    graph: Graph,
    weights: &'a Weights,
    config: &'a Config,
}

impl Builder<'_> {
    fn network(mut self, head: Head) -> io::Result<Vec<u8>> {
        let mut state = self.normalise(INPUT, "embeddings")?;
        for number in 0..self.config.num_hidden_layers {
            let layer = format!("encoder.layer.{number}");
            let attended = self.attend(&state, &format!("{layer}.attention.self"))?;
            state = self.add_back(&attended, &state, &format!("{layer}.attention.output"))?;
            let widened = self.linear(&state, &format!("{layer}.intermediate.dense"))?;
            let activated = self.graph.op("Gelu", &[&widened]);
            state = self.add_back(&activated, &state, &format!("{layer}.output"))?;
        }
        if head == Head::Classifier {
            let zero = self.graph.ints(&[0]);
            let first =
                self.graph.op_with("Gather", &[&state, &zero], Some(("axis", Attribute::Int(0))));
            let pooled = self.linear(&first, "pooler.dense")?;
            let activated = self.graph.op("Tanh", &[&pooled]);
            state = self.linear(&activated, "classifier")?;
        }
        Ok(self.graph.into_model(&[INPUT], &state))
    }

    /// There is no mask, since a single text has no padding.
    fn attend(&mut self, state: &str, name: &str) -> io::Result<String> {
        let Config { hidden_size, num_attention_heads: heads, .. } = *self.config;
        let mut by_head = |part: &str, order: &'static [i64]| -> io::Result<String> {
            let projected = self.linear(state, &format!("{name}.{part}"))?;
            Ok(self.graph.by_head(&projected, [heads, hidden_size], order))
        };
        let query = by_head("query", &[1, 0, 2])?;
        let key = by_head("key", &[1, 2, 0])?;
        let value = by_head("value", &[1, 0, 2])?;
        let graph = &mut self.graph;
        let scores = graph.op("MatMul", &[&query, &key]);
        let scale = graph.floats(&[], &[((hidden_size / heads) as f32).sqrt()]);
        let scaled = graph.op("Div", &[&scores, &scale]);
        Ok(graph.mix(&scaled, &value, hidden_size))
    }

    fn add_back(&mut self, change: &str, state: &str, name: &str) -> io::Result<String> {
        let projected = self.linear(change, &format!("{name}.dense"))?;
        let sum = self.graph.op("Add", &[&projected, state]);
        self.normalise(&sum, name)
    }

    fn linear(&mut self, input: &str, name: &str) -> io::Result<String> {
        let weight = format!("{name}.weight");
        let &[outputs, inputs] = self.weights.shape(&weight)? else {
            return Err(io::Error::other(format!("{weight} is not a matrix")));
        };
        let matrix = NdTensor::from_data([outputs, inputs], self.weights.all(&weight)?);
        let weight = self.graph.floats(&[inputs, outputs], &matrix.transposed().to_vec());
        let bias = self.vector(&format!("{name}.bias"))?;
        let product = self.graph.op("MatMul", &[input, &weight]);
        Ok(self.graph.op("Add", &[&product, &bias]))
    }

    fn normalise(&mut self, input: &str, name: &str) -> io::Result<String> {
        let scale = self.vector(&format!("{name}.LayerNorm.weight"))?;
        let bias = self.vector(&format!("{name}.LayerNorm.bias"))?;
        let epsilon = ("epsilon", Attribute::Float(self.config.layer_norm_eps.unwrap_or(1e-12)));
        Ok(self.graph.op_with("LayerNormalization", &[input, &scale, &bias], Some(epsilon)))
    }

    fn vector(&mut self, name: &str) -> io::Result<String> {
        let values = self.weights.all(name)?;
        Ok(self.graph.floats(&[values.len()], &values))
    }
}
