//! Reads the spec of a user's model from its folder, as sentence-transformers saves one.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::model::{ModelSpec, Pooling, Source};
use crate::embedder::Prefixes;
use crate::error::{Result, cannot_load};
use crate::files::read_json;

/// The first of these that the folder has is used.
const NETWORKS: [&str; 5] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
];
/// This many tokens are read at once if the folder does not say.
const DEFAULT_WINDOW: usize = 256;

/// `prefixes` win over those that the folder names.
pub(crate) fn read(folder: &Path, prefixes: &Prefixes) -> Result<ModelSpec> {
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
    let network = network
        .ok_or_else(|| cannot_load(folder, format!("it has none of {}", NETWORKS.join(", "))))?;
    if folder.join("2_Dense").exists() {
        let cause = "models with a Dense module are not supported; serve it through Ollama";
        return Err(cannot_load(folder, cause));
    }
    let settings = |name| read_json::<Settings>(&folder.join(name)).map(Option::unwrap_or_default);
    let window = settings("sentence_bert_config.json")?.max_seq_length.unwrap_or(DEFAULT_WINDOW);
    let prompts = settings("config_sentence_transformers.json")?.prompts;
    let prefix = |given: &String, names: &[&str]| {
        let named = names.iter().find_map(|name| prompts.get(*name));
        Some(given).filter(|given| !given.is_empty()).or(named).cloned().unwrap_or_default()
    };
    Ok(ModelSpec {
        source: Source::Folder(folder.to_owned()),
        network,
        window,
        pooling: pooling(&folder.join("1_Pooling/config.json"))?,
        prefixes: Prefixes {
            query: prefix(&prefixes.query, &["query"]),
            passage: prefix(&prefixes.passage, &["passage", "document"]),
        },
        scripts: None,
        token_layers: None,
        centring: None,
    })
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
