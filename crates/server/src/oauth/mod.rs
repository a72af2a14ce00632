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
mod redirects;
mod tokens;
mod wire;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tokio::sync::Semaphore;

use crate::throttle::network_of;
use crate::{App, caller, failure};
pub(crate) use discovery::{challenge, is_our_resource};
pub use redirects::Redirects;

const CONCURRENT_FETCHES: usize = 4;

#[derive(Clone)]
struct Server {
    app: App,
    fetches: Arc<Semaphore>,
}

/// None without a password.
pub(crate) fn routes(app: &App) -> Router {
    if !app.engine.has_login() {
        return Router::new();
    }
    let fetches = Arc::new(Semaphore::new(CONCURRENT_FETCHES));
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
        .with_state(Server { app: app.clone(), fetches })
}

async fn admit(State(app): State<App>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match app.throttle.oauth.take(network_of(caller::address(&app, &parts))) {
        Ok(()) => next.run(Request::from_parts(parts, body)).await,
        Err(wait) => {
            ([(header::RETRY_AFTER, wait.0)], wire::Refusal::from(wait.error())).into_response()
        }
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
