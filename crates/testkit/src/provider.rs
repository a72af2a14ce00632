//! Ollama's and OpenAI's embedding routes, as their documentation describes them.

use std::sync::LazyLock;

use lorekeep_models::{Api, Embedder, EmbedderChoice, Hub, Prefixes, Provider, Purpose};
use serde_json::{Value, json};

use crate::{Request, Response, model_dir};

/// The longest text, in bytes, that the mock's models can read.
pub const CONTEXT_BYTES: usize = 400;

pub fn provider(api: Api, model: &str, url: &str) -> Provider {
    let (model, url, prefixes) = (model.to_owned(), Some(url.to_owned()), Prefixes::default());
    Provider { api, model, url, key: None, autostart: false, titles_only: false, prefixes }
}

/// The texts that a request asks to have embedded.
pub fn inputs(request: &Request) -> Vec<String> {
    serde_json::from_value(request.json()["input"].clone()).unwrap_or_default()
}

/// A model named `WIDTH-SHIFT` gives the real model's vector, rotated by SHIFT and cut to WIDTH. So
/// each model's vectors make sense among themselves and none against another's.
pub fn provider_response(request: &Request, model: &str) -> Response {
    static REAL: LazyLock<Box<dyn Embedder>> = LazyLock::new(|| {
        EmbedderChoice::English.load(&Hub::new(model_dir().into()), &|_| {}).unwrap()
    });
    let is_ollama = request.path == "/api/embed";
    let refuse = |status, message: &str| {
        let error = if is_ollama { json!(message) } else { json!({"message": message}) };
        Response::new(status, json!({"error": error}).to_string())
    };
    let shape = model
        .split_once('-')
        .and_then(|(width, shift)| width.parse::<usize>().ok().zip(shift.parse::<usize>().ok()));
    let Some((width, shift)) = shape.filter(|_| is_ollama || request.path == "/v1/embeddings")
    else {
        return refuse(404, "model not found");
    };
    let mut texts = inputs(request);
    if is_ollama && request.json()["truncate"] != false {
        texts.iter_mut().for_each(|text| text.truncate(text.floor_char_boundary(CONTEXT_BYTES)));
    }
    if texts.iter().any(|text| text.len() > CONTEXT_BYTES) {
        return match is_ollama {
            true => refuse(400, "the input length exceeds the context length"),
            false => refuse(400, "This model's maximum context length is 8192 tokens"),
        };
    }
    if texts.len() > 2048 || texts.iter().any(String::is_empty) {
        return refuse(400, "'$.input' is invalid");
    }
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let embeddings = REAL.embed(&texts, Purpose::Passage).unwrap();
    let vectors = embeddings.into_iter().map(|embedding| {
        embedding.vector.into_iter().cycle().skip(shift).take(width).collect::<Value>()
    });
    let reply = if is_ollama {
        json!({"embeddings": vectors.collect::<Value>()})
    } else {
        // Only `index` says which text a vector is for.
        json!({"data": vectors.enumerate().rev().map(|(index, vector)| json!({"index": index, "embedding": vector})).collect::<Value>()})
    };
    Response::new(200, reply.to_string())
}

/// Serves whichever model the request names.
pub fn any_model_response(request: &Request) -> Response {
    provider_response(request, request.json()["model"].as_str().unwrap_or_default())
}
