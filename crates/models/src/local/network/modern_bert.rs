//! Builds a ModernBERT network with gated SiLU and no biases, whose matrices are quantised to bytes.

use std::io;
use std::path::Path;

use rten_tensor::Tensor;
use serde::Deserialize;
use tokenizers::Encoding;

use super::inputs::Inputs;
use super::onnx::{Attribute, FLOAT, Graph};
use super::weights::Weights;
use crate::error::{Result, cannot_load};
use crate::files::read_json;

const EMBEDDINGS: &str = "embeddings";
/// It keeps a token of a local layer from seeing those that are far from it.
const MASK: &str = "mask";
/// These are the cosines and sines that give a token its position, in a global layer and in a local one.
const ROTATIONS: [[&str; 2]; 2] = [["global cos", "global sin"], ["local cos", "local sin"]];
/// Without VNNI, a processor adds pairs of products in 16 bits, which a larger weight could overflow.
const MAX_WEIGHT: f32 = 63.0;

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    norm_eps: f32,
    global_attn_every_n_layers: usize,
    local_attention: usize,
    global_rope_theta: f32,
    local_rope_theta: f32,
}

struct Tables {
    weights: Weights,
    config: Config,
}

impl Inputs for Tables {
    fn of(&self, encoding: &Encoding) -> io::Result<Vec<(&'static str, Tensor)>> {
        let (config, tokens, mut rows) = (&self.config, encoding.len(), Vec::new());
        for id in encoding.get_ids() {
            rows.extend(self.weights.row("embeddings.tok_embeddings.weight", *id as usize)?);
        }
        let mask = Tensor::from_fn(&[tokens, tokens], |at| {
            if at[0].abs_diff(at[1]) <= config.local_attention / 2 { 0.0 } else { -1e4 }
        });
        let mut inputs = vec![
            (EMBEDDINGS, Tensor::from_data(&[tokens, config.hidden_size], rows)),
            (MASK, mask),
        ];
        let pairs = config.hidden_size / config.num_attention_heads / 2;
        for ([cos, sin], base) in
            ROTATIONS.into_iter().zip([config.global_rope_theta, config.local_rope_theta])
        {
            let table = |part: fn(f32) -> f32| {
                Tensor::from_fn(&[1, tokens, pairs], |at| {
                    part(at[1] as f32 / base.powf(at[2] as f32 / pairs as f32))
                })
            };
            inputs.extend([(cos, table(f32::cos)), (sin, table(f32::sin))]);
        }
        Ok(inputs)
    }
}

/// Returns the network as ONNX. The first row of its output stands for the whole text. Each other row is
/// the sum of a token's states after `token_layers`.
pub(crate) fn build(
    safetensors: &Path,
    token_layers: [usize; 2],
) -> Result<(Vec<u8>, Box<dyn Inputs>)> {
    let config_path = safetensors.with_file_name("config.json");
    let config =
        read_json(&config_path)?.ok_or_else(|| cannot_load(&config_path, "it is missing"))?;
    let weights = Weights::open(safetensors).map_err(|error| cannot_load(safetensors, error))?;
    let builder = Builder { graph: Graph::default(), weights: &weights, config: &config };
    let onnx = builder.network(token_layers).map_err(|error| cannot_load(safetensors, error))?;
    Ok((onnx, Box::new(Tables { weights, config })))
}

struct Builder<'a> {
    graph: Graph,
    weights: &'a Weights,
    config: &'a Config,
}

impl Builder<'_> {
    fn network(mut self, token_layers: [usize; 2]) -> io::Result<Vec<u8>> {
        let mut states = vec![self.normalise(EMBEDDINGS, "embeddings.norm")?];
        for layer in 0..self.config.num_hidden_layers {
            let attended = self.attend(&states[layer], layer)?;
            let state = self.graph.op("Add", &[&attended, &states[layer]]);
            let change = self.feed_forward(&state, layer)?;
            states.push(self.graph.op("Add", &[&change, &state]));
        }
        let last = self.normalise(&states[self.config.num_hidden_layers], "final_norm")?;
        let graph = &mut self.graph;
        let tokens = graph.op("Add", &token_layers.map(|layer| states[layer].as_str()));
        let [zero, one, end] = [0, 1, i32::MAX].map(|row| graph.ints(&[row.into()]));
        let first = graph.op("Slice", &[&last, &zero, &one, &zero]);
        let rest = graph.op("Slice", &[&tokens, &one, &end, &zero]);
        let output = graph.op_with("Concat", &[&first, &rest], Some(("axis", Attribute::Int(0))));
        Ok(self
            .graph
            .into_model(&[&[EMBEDDINGS, MASK], ROTATIONS.as_flattened()].concat(), &output))
    }

    fn attend(&mut self, state: &str, layer: usize) -> io::Result<String> {
        let Config { hidden_size: width, num_attention_heads: heads, .. } = *self.config;
        let is_local = !layer.is_multiple_of(self.config.global_attn_every_n_layers);
        let input = match layer {
            0 => state.to_owned(),
            _ => self.normalise(state, &format!("layers.{layer}.attn_norm"))?,
        };
        let [query, key, value] = self.linear(&input, &format!("layers.{layer}.attn.Wqkv"))?;
        let (graph, [cos, sin]) = (&mut self.graph, ROTATIONS[usize::from(is_local)]);
        let [query, key] = [(query, &[1, 0, 2]), (key, &[1, 2, 0])].map(|(rows, order)| {
            let shape = graph.ints(&[1, -1, width as i64]);
            let batch = graph.op("Reshape", &[&rows, &shape]);
            let attribute = ("num_heads", Attribute::Int(heads as i64));
            let rotated = graph.op_with("RotaryEmbedding", &[&batch, cos, sin], Some(attribute));
            graph.by_head(&rotated, [heads, width], order)
        });
        let value = graph.by_head(&value, [heads, width], &[1, 0, 2]);
        let (products, scale) = (
            graph.op("MatMul", &[&query, &key]),
            graph.floats(&[], &[((width / heads) as f32).sqrt()]),
        );
        let mut scores = graph.op("Div", &[&products, &scale]);
        if is_local {
            scores = graph.op("Add", &[&scores, MASK]);
        }
        let mixed = graph.mix(&scores, &value, width);
        let [output] = self.linear(&mixed, &format!("layers.{layer}.attn.Wo"))?;
        Ok(output)
    }

    fn feed_forward(&mut self, state: &str, layer: usize) -> io::Result<String> {
        let input = self.normalise(state, &format!("layers.{layer}.mlp_norm"))?;
        let [widened, gate] = self.linear(&input, &format!("layers.{layer}.mlp.Wi"))?;
        let sigmoid = self.graph.op("Sigmoid", &[&widened]);
        let activated = self.graph.op("Mul", &[&widened, &sigmoid]);
        let gated = self.graph.op("Mul", &[&activated, &gate]);
        let [output] = self.linear(&gated, &format!("layers.{layer}.mlp.Wo"))?;
        Ok(output)
    }

    /// Multiplies by a matrix whose outputs are `N` equal parts. Each token is quantised at a scale of its
    /// own, since a few have values so large that the others would round to zero.
    fn linear<const N: usize>(&mut self, input: &str, name: &str) -> io::Result<[String; N]> {
        let name = format!("{name}.weight");
        let &[_, inputs] = self.weights.shape(&name)? else {
            return Err(io::Error::other(format!("{name} is not a matrix")));
        };
        let (graph, matrix) = (&mut self.graph, self.weights.all(&name)?);
        let (sizes, last_axis) = (graph.op("Abs", &[input]), graph.ints(&[-1]));
        let largest = graph.op("ReduceMax", &[&sizes, &last_axis]);
        let even = graph.op("Div", &[input, &largest]);
        let [bytes, step, zero] = graph.op_with_outputs("DynamicQuantizeLinear", &[&even], None);
        let row_scales = graph.op("Mul", &[&largest, &step]);
        let length = matrix.len() / N;
        Ok(std::array::from_fn(|part| {
            let (weights, scales) = quantised(&matrix[part * length..][..length], inputs);
            let (weights, no_offset) =
                (graph.bytes(&[inputs, scales.len()], &weights), graph.bytes(&[], &[0]));
            let sums = graph.op("MatMulInteger", &[&bytes, &weights, &zero, &no_offset]);
            let sums = graph.op_with("Cast", &[&sums], Some(("to", Attribute::Int(FLOAT))));
            let scales = graph.floats(&[scales.len()], &scales);
            let scaled = graph.op("Mul", &[&sums, &scales]);
            graph.op("Mul", &[&scaled, &row_scales])
        }))
    }

    fn normalise(&mut self, input: &str, name: &str) -> io::Result<String> {
        let scale = self.weights.all(&format!("{name}.weight"))?;
        let scale = self.graph.floats(&[scale.len()], &scale);
        let epsilon = ("epsilon", Attribute::Float(self.config.norm_eps));
        Ok(self.graph.op_with("LayerNormalization", &[input, &scale], Some(epsilon)))
    }
}

/// Takes a row for each output. Returns a row for each input, and the scale of each output.
fn quantised(matrix: &[f32], inputs: usize) -> (Vec<i8>, Vec<f32>) {
    let scale =
        |row: &[f32]| row.iter().fold(f32::MIN_POSITIVE, |max, x| max.max(x.abs())) / MAX_WEIGHT;
    let (scales, mut weights) =
        (Vec::from_iter(matrix.chunks(inputs).map(scale)), vec![0; matrix.len()]);
    for (output, (row, scale)) in matrix.chunks(inputs).zip(&scales).enumerate() {
        for (input, weight) in row.iter().enumerate() {
            weights[input * scales.len() + output] = (weight / scale).round() as i8;
        }
    }
    (weights, scales)
}
