//! An LLM at Ollama, or at any endpoint that speaks OpenAI's API, asked for one JSON object.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::client::{Client, RequestError, Role};
use super::provider::{Api, Provider};
use crate::error::ModelError;

/// A local model may run on a slow processor.
const TIMEOUT: Duration = Duration::from_secs(300);
/// This leaves room for a model that reasons first.
const MAX_ANSWER_TOKENS: u32 = 4000;
/// Ollama's default is smaller, and it cuts a longer prompt without saying so.
const CONTEXT_TOKENS: u32 = 8192;

pub struct Llm {
    client: Client,
    /// The parameters that the provider has refused, and that are no longer sent.
    unsupported: Mutex<Vec<&'static str>>,
}

pub struct Prompt {
    pub instructions: &'static str,
    pub input: String,
    /// The answer should follow this schema, though a model may ignore it.
    pub schema: Value,
}

/// What came of one request.
pub struct Exchange {
    pub answer: Result<Value, ModelError>,
    /// The tokens in and out, as the provider counts them.
    pub tokens: u32,
    /// A request was sent unless no connection could be made.
    pub was_sent: bool,
}

impl Llm {
    /// It connects only when asked something.
    pub fn new(provider: Provider) -> Self {
        Self { client: Client::new(provider, Role::Llm), unsupported: Mutex::default() }
    }

    pub fn name(&self) -> String {
        self.client.provider.name()
    }

    /// Makes exactly one request.
    pub fn ask(&self, prompt: &Prompt) -> Exchange {
        let is_ollama = self.client.provider.api == Api::Ollama;
        let route = if is_ollama { "api/chat" } else { "chat/completions" };
        let reply: Value = match self.client.post(route, &self.request(prompt), TIMEOUT) {
            Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
            Err(error) => {
                if let RequestError::Unsupported(parameter) = error {
                    self.unsupported.lock().push(parameter);
                }
                let was_sent = !matches!(error, RequestError::Unreachable(_));
                return Exchange { answer: Err(error.into()), tokens: 0, was_sent };
            }
        };
        let (choice, ending, counts) = if is_ollama {
            (&reply, "done_reason", [&reply["prompt_eval_count"], &reply["eval_count"]])
        } else {
            let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
            (choice, "finish_reason", [&usage["prompt_tokens"], &usage["completion_tokens"]])
        };
        let counts = counts.iter().filter_map(|count| u32::try_from(count.as_u64()?).ok());
        let tokens = counts.fold(0, u32::saturating_add);
        // A model that is cut off while it reasons may have written a draft that looks whole.
        let answer = match choice[ending].as_str() {
            Some("length" | "model_length") => Err(format!(
                "its answer was cut off at its context's end, or at {MAX_ANSWER_TOKENS} tokens; choose a model that reasons less"
            )),
            _ => object_in(&text_of(&choice["message"]["content"]))
                .ok_or_else(|| "its answer is not a whole JSON object".to_owned()),
        };
        Exchange { answer: answer.map_err(ModelError::Rejected), tokens, was_sent: true }
    }

    fn request(&self, Prompt { instructions, input, schema }: &Prompt) -> Value {
        let Provider { api, model, .. } = &self.client.provider;
        let messages = json!([{"role": "system", "content": instructions}, {"role": "user", "content": input}]);
        let unsupported = self.unsupported.lock();
        let limit = if unsupported.contains(&"max_completion_tokens") {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        let mut request = match api {
            Api::Ollama => json!({
                "model": model, "messages": messages, "stream": false, "think": false, "format": schema,
                "options": {"temperature": 0, "num_ctx": CONTEXT_TOKENS, "num_predict": MAX_ANSWER_TOKENS},
            }),
            Api::OpenAi => json!({
                "model": model, "messages": messages, "temperature": 0, limit: MAX_ANSWER_TOKENS,
                "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}},
            }),
        };
        if let Some(request) = request.as_object_mut() {
            request.retain(|name, _| !unsupported.contains(&name.as_str()));
        }
        request
    }
}

/// Mistral's reasoning models answer with a list of parts, of which only some are text.
fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
    parts.chain([content]).filter_map(Value::as_str).collect()
}

/// Models that are not held to a schema put reasoning, a code fence or a remark around it.
fn object_in(content: &str) -> Option<Value> {
    let thought =
        content.split_once("</think>").filter(|_| content.trim_start().starts_with("<think>"));
    let content = thought.map_or(content, |(_, after)| after);
    let rest = &content[content.find('{')?..];
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
