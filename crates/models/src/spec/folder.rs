//! Which files of a folder make up a model, and how its output becomes one vector.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::choice::Prefixes;
use crate::download::sha256;
use crate::encoder::read_json;
use crate::error::{Result, cannot_load};

/// In order of preference.
const NETWORKS: [&str; 5] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
];
/// In tokens, when the folder does not say.
const USUAL_WINDOW: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pooling {
    Mean,
    First,
}

pub(crate) struct Layout {
    pub(super) network: PathBuf,
    pub(super) tokenizer: PathBuf,
    /// The most tokens that the model reads at once.
    pub(super) window: usize,
    pub(super) pooling: Pooling,
    pub(super) prefixes: Prefixes,
}

impl Layout {
    pub(crate) fn mean_pooled(folder: &Path, network: &str, window: usize) -> Self {
        let (network, tokenizer) = (folder.join(network), folder.join("tokenizer.json"));
        Self { network, tokenizer, window, pooling: Pooling::Mean, prefixes: Prefixes::default() }
    }

    /// `prefixes` win over those that the folder names.
    pub(crate) fn discover(folder: &Path, prefixes: &Prefixes) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Settings {
            max_seq_length: Option<usize>,
            prompts: HashMap<String, String>,
        }
        if !folder.is_dir() {
            return Err(cannot_load(folder, "there is no such folder"));
        }
        let network = NETWORKS.into_iter().find(|name| folder.join(name).is_file());
        let network = network.ok_or_else(|| {
            cannot_load(folder, format!("it has none of {}", NETWORKS.join(", ")))
        })?;
        if folder.join("2_Dense").exists() {
            return Err(cannot_load(
                folder,
                "models with a Dense module are not supported; serve it through Ollama",
            ));
        }
        let settings =
            |name| read_json::<Settings>(&folder.join(name)).map(Option::unwrap_or_default);
        let window = settings("sentence_bert_config.json")?.max_seq_length.unwrap_or(USUAL_WINDOW);
        let prompts = settings("config_sentence_transformers.json")?.prompts;
        let prefix = |given: &String, names: &[&str]| {
            let named = names.iter().find_map(|name| prompts.get(*name));
            Some(given).filter(|given| !given.is_empty()).or(named).cloned().unwrap_or_default()
        };
        Ok(Self {
            pooling: pooling(&folder.join("1_Pooling/config.json"))?,
            prefixes: Prefixes {
                query: prefix(&prefixes.query, &["query"]),
                passage: prefix(&prefixes.passage, &["passage", "document"]),
            },
            ..Self::mean_pooled(folder, network, window)
        })
    }

    /// By content, so that the folder can move, and new weights in it are noticed.
    pub(crate) fn identity(&self) -> Result<String> {
        let sum = |path: &Path| sha256(path).map_err(|error| cannot_load(path, error));
        let Self { network, tokenizer, window, pooling, prefixes } = self;
        Ok(format!(
            "folder:{} {} {window} {pooling:?} {:?}",
            sum(network)?,
            sum(tokenizer)?,
            prefixes.passage
        ))
    }
}

fn pooling(path: &Path) -> Result<Pooling> {
    let Some(config) = read_json::<Map<String, Value>>(path)? else { return Ok(Pooling::Mean) };
    let modes = config.iter().filter_map(|(name, value)| match value {
        Value::Bool(true) => name.strip_prefix("pooling_mode_"),
        Value::String(mode) if name == "pooling_mode" => Some(mode),
        _ => None,
    });
    match modes.collect::<Vec<_>>()[..] {
        ["mean_tokens" | "mean"] => Ok(Pooling::Mean),
        ["cls_token" | "cls"] => Ok(Pooling::First),
        _ => Err(cannot_load(path, "only mean or CLS pooling is supported")),
    }
}
