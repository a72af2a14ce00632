//! MCP, REST, OAuth and the web UI. Each handler parses a request, calls the engine and renders the reply.

mod app;
mod body;
mod bounds;
mod budget;
mod caller;
mod compat;
mod connections;
mod failure;
mod guard;
mod hosts;
mod logins;
mod mcp;
mod oauth;
mod profile;
mod proxies;
mod rest;
mod text;
mod throttle;
mod ui;

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router, middleware};
use lorekeep_engine::Engine;
use lorekeep_types::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;

use app::{App, crashed};
pub use bounds::Bounds;
use failure::Failure;
pub use hosts::AllowedHosts;
pub use mcp::{RpcEnvelope, client_name, mcp_headers, rpc_error};
pub use oauth::Redirects;
pub use profile::Profile;
pub use proxies::Proxies;
pub use rest::{API, Operation};
pub use text::{Audience, Render, printable};

#[derive(Default)]
pub struct Options {
    pub allowed_hosts: AllowedHosts,
    /// Where a client on this machine finds the server. Neither URL ends in a slash.
    pub local_url: String,
    pub public_url: Option<String>,
    /// Requests a minute for each token; 0 for no limit.
    pub rate_limit: u32,
    pub proxies: Proxies,
    pub redirects: Redirects,
    pub bounds: Bounds,
    /// Served at its product's own paths, in place of our tools.
    pub profile: Option<&'static Profile>,
}

/// Serves until `shutdown` is cancelled, by the caller or by `lorekeep stop`.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    options: Options,
    shutdown: CancellationToken,
) {
    let app = App::new(engine, options, shutdown);
    connections::serve(listener, app.clone(), router(app)).await;
}

/// Each layer covers the routes above it, so one that is added needs a token unless it opts out.
fn router(app: App) -> Router {
    let probes = Router::new()
        .route("/health", get(health))
        .route("/ready", get(ready))
        .with_state(app.clone());
    let guarded = rest::routes()
        .merge(ui::routes())
        .merge(compat::routes(app.profile()))
        .with_state(app.clone())
        .merge(mcp::routes(app.clone()))
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), caller::authenticate));
    guarded
        .merge(oauth::routes(&app))
        .merge(ui::open_routes().with_state(app.clone()))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check_host))
        .merge(probes)
        .layer(middleware::from_fn_with_state(app, guard::check_origin))
        .layer(CatchPanicLayer::custom(|_| Failure(crashed()).into_response()))
        .layer(middleware::from_fn(body::close_if_unread))
        .layer(middleware::from_fn(guard::log_request))
}

async fn health(State(app): State<App>) -> Json<Value> {
    // Ours says only that the process lives, and so never waits for the store.
    let is_ready = app.options.profile.is_none() || app.call(Engine::check_ready).await.is_ok();
    Json((app.profile().health)(is_ready))
}

async fn ready(State(app): State<App>) -> Result<Json<Value>, Failure> {
    let unavailable =
        |_| Error::new(ErrorCode::Unavailable, "The store cannot be read; see the log.");
    app.call(Engine::check_ready).await.map_err(unavailable)?;
    Ok(Json(json!({"status": "ready", "checks": [{"name": "store", "status": "ok"}]})))
}
