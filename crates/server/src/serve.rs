//! Puts the routes together, and serves them.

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

use crate::failure::{self, Failure, crashed};
use crate::http::{body, connections, guard};
use crate::{App, Options, Profile, auth, mcp, oauth, rest};

/// What the crates above this one add to the server.
#[derive(Default)]
pub struct Extensions {
    /// Each is served under `/compat/NAME`.
    pub profiles: &'static [&'static Profile],
    /// A caller must have signed in to reach these.
    pub pages: Router<App>,
    pub open_pages: Router<App>,
}

/// Serves until `shutdown` is cancelled, by the caller or by `lorekeep stop`.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    options: Options,
    extensions: Extensions,
    shutdown: CancellationToken,
) {
    let profiles = [&[mcp::own_profile()], extensions.profiles].concat();
    let app = App::new(engine, options, profiles, shutdown);
    connections::serve(listener, app.clone(), router(app, extensions)).await;
}

/// Each layer covers the routes above it, so one that is added needs a token unless it opts out.
fn router(app: App, extensions: Extensions) -> Router {
    let probes = Router::new()
        .route("/health", get(health))
        .route("/ready", get(ready))
        .with_state(app.clone());
    let guarded = rest::routes(&app)
        .merge(extensions.pages)
        .with_state(app.clone())
        .merge(mcp::routes(app.clone()))
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), auth::authenticate));
    guarded
        .merge(oauth::routes(&app))
        .merge(extensions.open_pages.with_state(app.clone()))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check_host))
        .merge(probes)
        .layer(middleware::from_fn_with_state(app, guard::check_origin))
        .layer(CatchPanicLayer::custom(|_| Failure(crashed()).into_response()))
        .layer(middleware::from_fn(body::close_if_unread))
        .layer(middleware::from_fn(guard::log_request))
}

async fn health(State(app): State<App>) -> Json<Value> {
    // Ours says only that the process lives, and so never waits for the store.
    let is_ready = app.options.profile.is_none() || check_ready(&app).await.is_ok();
    Json((app.profile().health)(is_ready))
}

async fn ready(State(app): State<App>) -> Result<Json<Value>, Failure> {
    let unavailable =
        |_| Error::new(ErrorCode::Unavailable, "The store cannot be read; see the log.");
    check_ready(&app).await.map_err(unavailable)?;
    Ok(Json(json!({"status": "ready", "checks": [{"name": "store", "status": "ok"}]})))
}

async fn check_ready(app: &App) -> Result<()> {
    app.call(|engine| engine.status().check_ready()).await
}
