//! Trades a code or a refresh token for new tokens, and takes tokens back.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use lorekeep_engine::Redemption;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::discovery::resource_in;
use super::wire::Refusal;
use super::{clients, documents};
use crate::auth::resource::scope_list;
use crate::http::{Form, body};
use crate::{App, auth};

pub(super) async fn issue(
    State(app): State<App>,
    parts: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let form = Form::parse(&body::read_small(&app, body).await?);
    let (secret, verifier) = match form.require("grant_type")? {
        "authorization_code" => (form.require("code")?, Some(form.require("code_verifier")?)),
        "refresh_token" => (form.require("refresh_token")?, None),
        _ => {
            let message = "grant_type must be authorization_code or refresh_token.";
            return Err(Refusal::new("unsupported_grant_type", message));
        }
    };
    // Some clients send their id as a user name, with no password.
    let client_id = match auth::basic(&parts.headers) {
        Some((user, _)) => percent_decode_str(&user).decode_utf8_lossy().into_owned(),
        None => form.require("client_id")?.to_owned(),
    };
    if !documents::is_document(&client_id) {
        clients::registered(&app, &client_id).await?;
    }
    resource_in(&app.options, &form)?;
    let request = Redemption {
        client_id,
        secret: secret.to_owned(),
        verifier: verifier.map(str::to_owned),
        redirect_uri: form.get("redirect_uri")?.map(str::to_owned),
    };
    let labels = auth::labels(&app, &parts)?;
    let tokens = app.call(move |engine| engine.oauth().redeem(&request, &labels)).await?;
    let message = "It is unknown, expired, used, revoked, or not this client's. Sign in again.";
    let tokens = tokens.ok_or_else(|| Refusal::new("invalid_grant", message))?;
    Ok(Json(json!({
        "access_token": tokens.access,
        "token_type": "Bearer",
        "expires_in": tokens.seconds,
        "refresh_token": tokens.refresh,
        "scope": scope_list(&tokens.scopes),
    })))
}

/// Succeeds for any token, so that it tells nothing.
pub(super) async fn revoke(
    State(app): State<App>,
    parts: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let token = Form::parse(&body::read_small(&app, body).await?).require("token")?.to_owned();
    let labels = auth::labels(&app, &parts)?;
    app.call(move |engine| engine.oauth().revoke_token(&token, &labels)).await?;
    Ok(Json(json!({})))
}
