//! Who a client is: as it has registered, or as its document says.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use lorekeep_engine::OAuthClient;
use lorekeep_types::{Error, ErrorCode, quoted};
use serde_json::{Value, json};

use super::documents;
use super::wire::Refusal;
use crate::app::acquire;
use crate::auth::as_label;
use crate::failure::crashed;
use crate::http::body;
use crate::{App, Redirects};

const MAX_REDIRECTS: usize = 10;
const NAME_CHARS: usize = 80;

pub(super) async fn register(
    State(app): State<App>,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let metadata = body::json(&body::read_small(&app, body).await?)
        .map_err(|error| Refusal("invalid_client_metadata", error))?;
    let (name, redirects) = described(&metadata, &app.options.redirects)?;
    let client = app
        .call_or_write(true, move |engine| engine.oauth().register_client(name, redirects))
        .await?;
    let registered = json!({
        "client_id": client.id,
        "client_id_issued_at": app.engine.now().as_second(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    });
    Ok((StatusCode::CREATED, Json(registered)))
}

/// Returns a client's name and its allowed redirects. An editor lists one for each of its editions.
fn described(metadata: &Value, allowed: &Redirects) -> Result<(String, Vec<String>), Refusal> {
    let listed =
        || metadata["redirect_uris"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let kept = listed().filter(|uri| allowed.allows(uri)).take(MAX_REDIRECTS);
    let kept: Vec<_> = kept.map(str::to_owned).collect();
    if kept.is_empty() {
        let missing = || Refusal::new("invalid_redirect_uri", "redirect_uris must list a URL.");
        return Err(listed().next().map_or_else(missing, not_allowed));
    }
    let name = metadata["client_name"].as_str().unwrap_or_default();
    let name = as_label(&name.chars().take(NAME_CHARS).collect::<String>());
    Ok((name.unwrap_or_else(|| "An unnamed client".to_owned()), kept))
}

pub(super) fn not_allowed(uri: &str) -> Refusal {
    let message = format!(
        "The redirect {} is not allowed. The server's owner can add it to the oauth_redirects setting.",
        quoted(uri)
    );
    Refusal::new("invalid_redirect_uri", message)
}

pub(super) async fn find(app: &App, id: &str) -> Result<OAuthClient, Refusal> {
    if !documents::is_document(id) {
        return registered(app, id).await;
    }
    let permit = acquire(&app.fetches, "too many clients are being looked up").await?;
    let url = id.to_owned();
    let fetched = tokio::task::spawn_blocking(move || (documents::fetch(&url), permit).0).await;
    let document = fetched.map_err(|_| crashed())?.map_err(|why| {
        Refusal::new("invalid_client", format!("The client's document cannot be used: {why}."))
    })?;
    let (name, redirect_uris) = described(&document, &app.options.redirects)?;
    Ok(OAuthClient { id: id.to_owned(), name, redirect_uris })
}

/// Status 401 makes a client register anew.
pub(super) async fn registered(app: &App, id: &str) -> Result<OAuthClient, Refusal> {
    let id = id.to_owned();
    let message = "The client is not registered. Remove the connection from it, and add it again.";
    let found = app.call(move |engine| engine.oauth().registered_client(&id)).await?;
    found.ok_or_else(|| Refusal("invalid_client", Error::new(ErrorCode::Unauthorized, message)))
}
