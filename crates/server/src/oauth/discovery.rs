//! How a client learns where to sign in, and for what.

use axum::Json;
use axum::extract::State;
use axum::http::request::Parts;
use lorekeep_types::Choice;
use lorekeep_types::requests::NewToken;
use serde_json::{Value, json};

use super::wire::Refusal;
use crate::auth::resource::{ENDPOINTS, RESOURCE_METADATA, base, is_our_resource};
use crate::failure::{Failure, no_route_at};
use crate::http::Form;
use crate::{App, Options};

/// Returns the resource that the tokens are to be for.
pub(super) fn resource_in<'a>(options: &'a Options, form: &'a Form) -> Result<&'a str, Refusal> {
    if form.all("resource").any(|resource| !is_our_resource(options, resource)) {
        let message = format!(
            "resource must be on this server, {}. If that is not its address, set public_url.",
            options.url()
        );
        return Err(Refusal::new("invalid_target", message));
    }
    Ok(form.all("resource").next().unwrap_or(options.url()))
}

pub(super) async fn resource(State(app): State<App>, parts: Parts) -> Result<Json<Value>, Failure> {
    let path = parts.uri.path().trim_start_matches(RESOURCE_METADATA);
    let endpoint = ENDPOINTS.into_iter().find(|endpoint| path.ends_with(endpoint));
    let endpoint = endpoint.map(|end| path.find("/compat/").map_or(end, |at| &path[at..]));
    let endpoint = endpoint.or(path.is_empty().then_some(""));
    let endpoint = endpoint.ok_or_else(|| no_route_at(parts.uri.path()))?;
    Ok(Json(json!({
        "resource": format!("{}{endpoint}", base(&app.options, &parts)),
        "resource_name": "Lorekeep",
        "authorization_servers": [app.options.url()],
        "scopes_supported": NewToken::DEFAULT_SCOPES,
        "bearer_methods_supported": ["header"],
    })))
}

pub(super) async fn server(State(app): State<App>) -> Json<Value> {
    let issuer = app.options.url();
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
