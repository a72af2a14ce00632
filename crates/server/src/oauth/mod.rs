//! The OAuth 2.1 server, through which a client gets a token from the owner in a browser.
//!
//! Every client is public: it proves itself by PKCE and by where its code is sent. All state is in
//! the store, so any replica can take any step.

mod authorize;
mod clients;
mod consent;
mod discovery;
mod documents;
mod public_addresses;
mod tokens;
mod wire;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use crate::throttle::network_of;
use crate::{App, auth, failure};

/// There are no routes unless a password is set.
pub(crate) fn routes(app: &App) -> Router {
    if !app.engine.access().has_login() {
        return Router::new();
    }
    Router::new()
        .route("/.well-known/oauth-protected-resource", get(discovery::resource))
        .route("/.well-known/oauth-protected-resource/{*path}", get(discovery::resource))
        .route("/.well-known/oauth-authorization-server", get(discovery::server))
        .route("/.well-known/oauth-authorization-server/{*path}", get(discovery::server))
        .route("/oauth/register", post(clients::register))
        .route("/oauth/authorize", get(authorize::ask).post(authorize::answer))
        .route("/oauth/token", post(tokens::issue))
        .route("/oauth/revoke", post(tokens::revoke))
        .method_not_allowed_fallback(failure::wrong_method)
        .route_layer(middleware::from_fn_with_state(app.clone(), admit))
        .with_state(app.clone())
}

async fn admit(State(app): State<App>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match app.throttle.oauth.take(network_of(auth::address(&app, &parts))) {
        Ok(()) => next.run(Request::from_parts(parts, body)).await,
        Err(wait) => {
            ([(header::RETRY_AFTER, wait.0)], wire::Refusal::from(wait.error())).into_response()
        }
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
