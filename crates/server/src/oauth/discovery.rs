//! How a client learns where to sign in, and for what.

use axum::Json;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{Uri, header};
use lorekeep_types::requests::NewToken;
use lorekeep_types::{Choice, Permission};
use serde_json::{Value, json};

use super::Server;
use super::wire::{Form, Refusal, scope_list};
use crate::failure::{Failure, no_route_at};
use crate::{App, Options};

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
/// The paths that a person may have given a client.
const ENDPOINTS: [&str; 3] = ["/mcp", "/mcp/", "/sse"];

pub(super) fn issuer(options: &Options) -> &str {
    options.public_url.as_ref().unwrap_or(&options.local_url)
}

/// This server as the caller names it.
fn base(options: &Options, parts: &Parts) -> String {
    let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    match host.filter(|_| options.public_url.is_none()) {
        Some(host) => format!("http://{host}"),
        None => issuer(options).to_owned(),
    }
}

pub(crate) fn is_our_resource(options: &Options, resource: &str) -> bool {
    let (Ok(named), Ok(own)) = (resource.parse::<Uri>(), issuer(options).parse::<Uri>()) else {
        return false;
    };
    let origin = |url: &Uri| {
        let usual_port = if url.scheme_str() == Some("https") { 443 } else { 80 };
        (
            url.scheme().cloned(),
            url.host().map(str::to_lowercase),
            url.port_u16().unwrap_or(usual_port),
        )
    };
    let is_below = named.path().strip_prefix(own.path().trim_end_matches('/'));
    let is_an_own_name = options.public_url.is_none()
        && named.scheme().is_some()
        && named.authority().is_some_and(|host| options.allowed_hosts.allows_host(host.as_str()));
    is_an_own_name
        || origin(&named) == origin(&own)
            && is_below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// What the tokens are to be for.
pub(super) fn resource_in<'a>(options: &'a Options, form: &'a Form) -> Result<&'a str, Refusal> {
    if form.all("resource").any(|resource| !is_our_resource(options, resource)) {
        let message = format!(
            "resource must be on this server, {}. If that is not its address, set public_url.",
            issuer(options)
        );
        return Err(Refusal::new("invalid_target", message));
    }
    Ok(form.all("resource").next().unwrap_or(issuer(options)))
}

/// For `WWW-Authenticate`. `wanted` is for a token that is valid, but lacks one of these.
pub(crate) fn challenge(app: &App, parts: &Parts, wanted: Option<&[Permission]>) -> String {
    if !app.engine.has_login() {
        return "Bearer".to_owned();
    }
    let error = match wanted {
        Some(_) => r#"error="insufficient_scope", "#,
        None if parts.headers.contains_key(header::AUTHORIZATION) => r#"error="invalid_token", "#,
        None => "",
    };
    let endpoint = ENDPOINTS.into_iter().find(|path| *path == parts.uri.path()).unwrap_or_default();
    format!(
        r#"Bearer {error}resource_metadata="{}{RESOURCE_METADATA}{endpoint}", scope="{}""#,
        base(&app.options, parts),
        scope_list(wanted.unwrap_or(&NewToken::DEFAULT_SCOPES))
    )
}

pub(super) async fn resource(
    State(Server { app, .. }): State<Server>,
    parts: Parts,
) -> Result<Json<Value>, Failure> {
    let path = parts.uri.path().trim_start_matches(RESOURCE_METADATA);
    let endpoint = ENDPOINTS.into_iter().find(|endpoint| path.ends_with(endpoint));
    let endpoint = endpoint.map(|end| path.find("/compat/").map_or(end, |at| &path[at..]));
    let endpoint = endpoint.or(path.is_empty().then_some(""));
    let endpoint = endpoint.ok_or_else(|| no_route_at(parts.uri.path()))?;
    Ok(Json(json!({
        "resource": format!("{}{endpoint}", base(&app.options, &parts)),
        "resource_name": "Lorekeep",
        "authorization_servers": [issuer(&app.options)],
        "scopes_supported": NewToken::DEFAULT_SCOPES,
        "bearer_methods_supported": ["header"],
    })))
}

pub(super) async fn server(State(Server { app, .. }): State<Server>) -> Json<Value> {
    let issuer = issuer(&app.options);
    let scopes = NewToken::DEFAULT_SCOPES.iter().map(|scope| scope.name());
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/oauth/authorize"),
        "token_endpoint": format!("{issuer}/oauth/token"),
        "registration_endpoint": format!("{issuer}/oauth/register"),
        "revocation_endpoint": format!("{issuer}/oauth/revoke"),
        "scopes_supported": scopes.chain(["offline_access"]).collect::<Vec<_>>(),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}
