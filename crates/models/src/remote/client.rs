//! One request to a provider, and what its answer means.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::Agent;

use super::autostart;
use super::provider::{Api, Provider};
use crate::error::{ModelError, unavailable};
use crate::http::{agent_config, is_loopback};

const MAX_REPLY_BYTES: u64 = 64 << 20;
/// Providers use these words to refuse a text for its length.
const TOO_LONG: &[&str] =
    &["context length", "context size", "tokens", "too long", "too large", "batch size"];

pub(super) enum RequestError {
    TooLong,
    /// The provider does not take this optional parameter.
    Unsupported(&'static str),
    /// No connection could be made.
    Unreachable(ModelError),
    Other(ModelError),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Embedder,
    Llm,
}

impl From<RequestError> for ModelError {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::TooLong => {
                Self::Rejected("the provider finds the text too long".to_owned())
            }
            RequestError::Unsupported(parameter) => {
                Self::Rejected(format!("the provider does not take {parameter}"))
            }
            RequestError::Unreachable(error) | RequestError::Other(error) => error,
        }
    }
}

pub(super) struct Client {
    pub(super) provider: Provider,
    role: Role,
    base: String,
    agent: Agent,
}

#[derive(Deserialize)]
struct OllamaReply {
    embeddings: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct OpenAiReply {
    data: Vec<OpenAiItem>,
}

#[derive(Deserialize)]
struct OpenAiItem {
    // Some compatible servers leave out a zero.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Client {
    pub(super) fn new(provider: Provider, role: Role) -> Self {
        let url = provider.url.as_deref().map(|url| url.trim_end_matches('/'));
        // People paste the base address, or that of the route.
        let without = |url, routes: &[&str]| {
            routes.iter().copied().fold(url, str::trim_end_matches).to_owned()
        };
        let base = match provider.api {
            Api::Ollama => without(
                url.unwrap_or("http://127.0.0.1:11434"),
                &["/embed", "/chat", "/api", "/v1"],
            ),
            Api::OpenAi => match url.unwrap_or("https://api.openai.com") {
                host if host.matches('/').count() == 2 => format!("{host}/v1"),
                url => without(url, &["/embeddings", "/chat/completions"]),
            },
        };
        // A redirect could take the text somewhere that the user did not choose.
        let agent = agent_config(&base).max_redirects(0).build().new_agent();
        Self { provider, role, base, agent }
    }

    /// Returns one vector for each text, in order.
    pub(super) fn embed(
        &self,
        texts: &[String],
        timeout: Duration,
    ) -> Result<Vec<Vec<f32>>, RequestError> {
        // OpenAI refuses an empty text, and Ollama gives it no vector.
        let input: Vec<_> =
            texts.iter().map(|text| if text.trim().is_empty() { "." } else { text }).collect();
        let Provider { api, model, .. } = &self.provider;
        let (route, body) = match api {
            // Without `truncate`, Ollama cuts a long text and says nothing.
            Api::Ollama => {
                ("api/embed", json!({"model": model, "input": input, "truncate": false}))
            }
            Api::OpenAi => ("embeddings", json!({"model": model, "input": input})),
        };
        let bytes = self.post(route, &body, timeout)?;
        let is_usable = |vector: &Vec<f32>| {
            vector.iter().all(|x| x.is_finite()) && vector.iter().any(|x| *x != 0.0)
        };
        let vectors = self
            .vectors(&bytes)
            .filter(|vectors| vectors.len() == texts.len() && vectors.iter().all(is_usable));
        vectors.ok_or_else(|| self.failed("its reply does not hold one vector for each text"))
    }

    /// Returns the body of a reply with status 200.
    pub(super) fn post(
        &self,
        route: &str,
        body: &Value,
        timeout: Duration,
    ) -> Result<Vec<u8>, RequestError> {
        let Provider { api, key, autostart, .. } = &self.provider;
        let send = || {
            let mut request = self.agent.post(format!("{}/{route}", self.base));
            if let Some(key) = key {
                request = request.header("authorization", format!("Bearer {key}"));
            }
            request.config().timeout_global(Some(timeout)).build().send_json(body)
        };
        let mut outcome = send();
        if *autostart
            && *api == Api::Ollama
            && is_loopback(&self.base)
            && outcome.as_ref().is_err_and(autostart::is_refused)
        {
            autostart::ollama(&self.base, &self.agent, timeout)
                .map_err(|error| self.failed(error))?;
            outcome = send();
        }
        let mut response = outcome.map_err(|error| {
            if autostart::is_refused(&error) || matches!(error, ureq::Error::HostNotFound) {
                RequestError::Unreachable(unavailable(&self.base, error))
            } else {
                self.failed(error)
            }
        })?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let bytes = bytes.map_err(|error| self.failed(error))?;
        if response.status() != 200 {
            let wait = response.headers().get("retry-after");
            let wait =
                wait.and_then(|value| value.to_str().ok()?.parse().ok()).map(Duration::from_secs);
            return Err(self.error_of(body, response.status().as_u16(), &bytes, wait));
        }
        Ok(bytes)
    }

    fn failed(&self, cause: impl std::fmt::Display) -> RequestError {
        RequestError::Other(unavailable(&self.base, cause))
    }

    fn vectors(&self, bytes: &[u8]) -> Option<Vec<Vec<f32>>> {
        if self.provider.api == Api::Ollama {
            return Some(serde_json::from_slice::<OllamaReply>(bytes).ok()?.embeddings);
        }
        let mut items = serde_json::from_slice::<OpenAiReply>(bytes).ok()?.data;
        items.sort_by_key(|item| item.index);
        Some(items.into_iter().map(|item| item.embedding).collect())
    }

    /// The error is in our own words, since a provider's can quote the text or the key, and it is
    /// logged.
    fn error_of(
        &self,
        request: &Value,
        status: u16,
        body: &[u8],
        retry_after: Option<Duration>,
    ) -> RequestError {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let message = message_in(&body).to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let model = &self.provider.model;
        let (setting, sort) = match self.role {
            Role::Embedder => ("embedder", "an embedding"),
            Role::Llm => ("llm", "a chat"),
        };
        let optional = ["temperature", "response_format", "max_completion_tokens", "max_tokens"];
        if let Some(parameter) =
            optional.into_iter().find(|name| message.contains(name) && !request[name].is_null())
            && matches!((self.role, status), (Role::Llm, 400 | 422))
        {
            return RequestError::Unsupported(parameter);
        }
        let meaning = match status {
            413 => return RequestError::TooLong,
            400 | 422 | 500 if mentions(TOO_LONG) => return RequestError::TooLong,
            401 | 403 => format!("check {setting}_key"),
            404 if self.provider.api == Api::Ollama => {
                format!("run `ollama pull {model}`, or check {setting}_url")
            }
            404 => format!("check the model name {model} and {setting}_url"),
            429 if mentions(&["quota"]) => "the account's quota is used up".to_owned(),
            429 => "too many requests".to_owned(),
            300..=399 => format!("set {setting}_url to the address that it redirects to"),
            400 | 422 | 501 => format!("it refused the text; check that {model} is {sort} model"),
            _ => "it is failing".to_owned(),
        };
        // A rate limit is never the fault of one text.
        let retry_after = retry_after.or((status == 429).then_some(Duration::ZERO));
        let cause = format!("{} answered {status}: {meaning}", self.base);
        RequestError::Other(if matches!(status, 400 | 422) {
            ModelError::Rejected(cause)
        } else {
            ModelError::Unavailable { cause, retry_after }
        })
    }
}

/// Mistral, like other servers built on Pydantic, lists each field that it refuses. The `input` of
/// such an entry is left out, since it is our own text.
fn message_in(body: &Value) -> String {
    let lists = [&body["message"]["detail"], &body["message"], &body["detail"]];
    if let Some(faults) = lists.into_iter().find_map(Value::as_array) {
        return faults.iter().map(|fault| format!("{} {} ", fault["loc"], fault["msg"])).collect();
    }
    let places = [&body["error"], &body["error"]["message"], &body["message"], &body["detail"]];
    places.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned()
}
