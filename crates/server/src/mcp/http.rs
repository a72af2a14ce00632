//! Streamable HTTP, without sessions. Every other transport ends up here.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use lorekeep_engine::Principal;
use lorekeep_types::requests::NewToken;
use lorekeep_types::{Error, limits, quoted};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;

use super::handler::Handler;
use super::rpc::{RpcEnvelope, client_name, rpc_error};
use crate::auth::resource::challenge;
use crate::failure::{Failure, respond};
use crate::http::body;
use crate::{App, Profile};

const MAX_BATCH: usize = 100;

#[derive(Clone)]
pub(super) struct Endpoint {
    service: Arc<StreamableHttpService<Handler, NeverSessionManager>>,
    app: App,
    profile: &'static Profile,
}

pub(super) async fn post(endpoint: Endpoint, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    match body::read(&endpoint.app, &parts.headers, body).await {
        Ok((bytes, _permit)) => endpoint.answer(parts, &bytes).await,
        Err(error) => respond(&error, invalid_request(&Value::Null, &error.message)),
    }
}

/// A request goes to the profile that its path names, or else to the one that is served.
impl<S: AsRef<[Endpoint]> + Send + Sync> FromRequestParts<S> for Endpoint {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let all = state.as_ref();
        let segments = RawPathParams::from_request_parts(parts, state).await.ok();
        let named = segments.iter().flatten().next().map(|(_, name)| name);
        let is_meant =
            |Self { app, profile, .. }: &&Self| profile.name == named.unwrap_or(app.profile().name);
        all.iter().find(is_meant).cloned().ok_or_else(|| {
            let names = all.iter().map(|endpoint| endpoint.profile.name).join(", ");
            let named = quoted(named.unwrap_or_default());
            Error::not_found(format!("No profile is named {named}. There are: {names}.")).into()
        })
    }
}

impl Endpoint {
    pub(super) fn new(app: App, profile: &'static Profile) -> Self {
        // Host and Origin are checked for all routes alike, before this.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts()
            .with_max_request_body_bytes(2 * limits::REQUEST_BYTES);
        let handlers = app.clone();
        let handler = move || Ok(Handler { app: handlers.clone(), profile });
        let service = Arc::new(StreamableHttpService::new(handler, Arc::default(), config));
        Self { service, app, profile }
    }

    pub(super) async fn answer(&self, mut parts: Parts, bytes: &[u8]) -> Response {
        // A bare `curl -d` sends neither of these as the SDK wants them.
        let accepted = HeaderValue::from_static("application/json, text/event-stream");
        parts.headers.insert(header::ACCEPT, accepted);
        parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        match body::json(bytes) {
            Ok(Value::Array(batch)) => self.answer_batch(parts, batch).await,
            Ok(message) => self.answer_one(parts, message).await,
            Err(error) => match RpcEnvelope::of(bytes).filter(|envelope| !envelope.id.is_null()) {
                Some(envelope) => refuse(&envelope.id, RpcEnvelope::INVALID_PARAMS, &error.message),
                None => refuse(&Value::Null, RpcEnvelope::PARSE_ERROR, &error.message),
            },
        }
    }

    async fn answer_one(&self, mut parts: Parts, mut message: Value) -> Response {
        name_client(&mut parts, client_name(&message));
        // Some clients send null for what is absent, which the SDK refuses.
        if let Some(params) = message.get_mut("params").and_then(Value::as_object_mut) {
            params.retain(|_, value| !value.is_null());
        }
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|name, value| name != "params" || !value.is_null());
        }
        if let Some((code, problem)) = malformation(&message) {
            let id = Some(&message["id"]).filter(|id| id.is_string() || id.is_number());
            return refuse(id.unwrap_or(&Value::Null), code, problem);
        }
        if let Some(refusal) = self.ask_for_more_scopes(&parts, &message) {
            return refusal;
        }
        let request = Request::from_parts(parts, Body::from(message.to_string()));
        self.service.handle(request).await.map(Body::new)
    }

    /// An OAuth client can ask the owner for more, if HTTP tells it what it lacks.
    fn ask_for_more_scopes(&self, parts: &Parts, message: &Value) -> Option<Response> {
        let who = parts.extensions.get::<Principal>().filter(|who| who.resource().is_some())?;
        let name =
            Some(&message["params"]["name"]).filter(|_| message["method"] == "tools/call")?;
        let needs = self.profile.tools.iter().find(|tool| name == tool.name)?.needs;
        let error = needs.iter().find_map(|needed| who.require(*needed).err())?;
        let mut wanted = NewToken::DEFAULT_SCOPES.to_vec();
        wanted.retain(|scope| who.may(*scope) || needs.contains(scope));
        let challenge = [(header::WWW_AUTHENTICATE, challenge(&self.app, parts, Some(&wanted)))];
        let reply = invalid_request(&message["id"], &error.message);
        Some((challenge, respond(&error, reply)).into_response())
    }

    /// Only revision 2025-03-26 has batches, and the SDK has none.
    async fn answer_batch(&self, parts: Parts, batch: Vec<Value>) -> Response {
        if !(1..=MAX_BATCH).contains(&batch.len()) {
            let problem =
                format!("A batch must hold 1 to {MAX_BATCH} messages, not {}.", batch.len());
            return refuse(&Value::Null, RpcEnvelope::INVALID_REQUEST, &problem);
        }
        let mut replies = Vec::new();
        for (index, message) in batch.into_iter().enumerate() {
            let id = message["id"].clone();
            // The first was counted as the request.
            if let Some(who) = parts.extensions.get().filter(|_| index > 0)
                && let Err(wait) = self.app.throttle.admit(who)
            {
                replies
                    .extend((!id.is_null()).then(|| invalid_request(&id, &wait.error().message)));
                continue;
            }
            let mut parts = parts.clone();
            // Each message is a call of its own, though they came under one header.
            if let Some(who) = parts.extensions.get_mut::<Principal>()
                && let Some(key) = &mut who.labels_mut().idempotency_key
            {
                *key = format!("{key}\n{index}");
            }
            replies.extend(reply_in(self.answer_one(parts, message).await, &id).await);
        }
        if replies.is_empty() {
            StatusCode::ACCEPTED.into_response()
        } else {
            Json(replies).into_response()
        }
    }
}

/// The name that a client gives itself is better than its user agent, though not than a header.
pub(super) fn name_client(parts: &mut Parts, name: Option<String>) {
    if name.is_some()
        && !parts.headers.contains_key("lorekeep-client")
        && let Some(who) = parts.extensions.get_mut::<Principal>()
    {
        who.labels_mut().client = name;
    }
}

/// Finds a fault for which the SDK would refuse the message without saying why, or without the id.
fn malformation(message: &Value) -> Option<(i32, &'static str)> {
    let (params, id) = (&message["params"], &message["id"]);
    let is_a_call = message["method"] == "tools/call";
    if is_a_call && !params["name"].is_string() {
        let problem = "tools/call needs params.name, the tool's name as a string.";
        return Some((RpcEnvelope::INVALID_PARAMS, problem));
    }
    if is_a_call && !(params["arguments"].is_object() || params["arguments"].is_null()) {
        let problem = "params.arguments must be a JSON object of the tool's arguments.";
        return Some((RpcEnvelope::INVALID_PARAMS, problem));
    }
    let has_usable_id = id.is_null() || id.is_string() || id.is_i64();
    (!has_usable_id || ClientJsonRpcMessage::deserialize(message).is_err()).then_some((
        RpcEnvelope::INVALID_REQUEST,
        r#"This is not a JSON-RPC request. Send {"jsonrpc": "2.0", "id": 1, "method": "…", "params": {…}}."#,
    ))
}

/// The JSON-RPC reply that a response carries; `None` for that to a notification.
pub(super) async fn reply_in(response: Response, id: &Value) -> Option<Value> {
    if response.status() == StatusCode::ACCEPTED {
        return None;
    }
    let bytes = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let plain = |_| invalid_request(id, &String::from_utf8_lossy(&bytes));
    Some(serde_json::from_slice(&bytes).unwrap_or_else(plain))
}

fn invalid_request(id: &Value, message: &str) -> Value {
    rpc_error(id, RpcEnvelope::INVALID_REQUEST, message)
}

fn refuse(id: &Value, code: i32, message: &str) -> Response {
    let status =
        if code == RpcEnvelope::INVALID_PARAMS { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    (status, Json(rpc_error(id, code, message))).into_response()
}
