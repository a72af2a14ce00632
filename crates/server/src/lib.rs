//! MCP and REST over HTTP. Each handler parses a request, calls the engine and renders the reply.

mod body;
mod budget;
mod failure;
mod guard;
mod hosts;
mod mcp;
mod rest;
mod text;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use lorekeep_engine::Engine;
use lorekeep_types::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;

use failure::Failure;
pub use hosts::AllowedHosts;
pub use mcp::{RpcEnvelope, client_name, mcp_headers, rpc_error};
pub use rest::{API, Operation};
pub use text::{Audience, Render, printable};

/// How long requests in flight get to finish at shutdown.
const DRAIN_TIME: Duration = Duration::from_secs(10);

const CONCURRENT_WRITES: usize = 16;
const WRITE_PATIENCE: Duration = Duration::from_secs(15);

pub struct Options {
    pub allowed_hosts: AllowedHosts,
    /// Between comments on an idle event stream, which proxies would otherwise close.
    pub keepalive: Duration,
}

#[derive(Clone)]
struct App {
    engine: Arc<Engine>,
    options: Arc<Options>,
    shutdown: CancellationToken,
    writers: Arc<Semaphore>,
}

impl App {
    /// Writes take turns in the store. Most wait for theirs here, where they hold no thread that a
    /// read could use.
    async fn call_or_write<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !writes {
            return self.call(work).await;
        }
        let turn =
            tokio::time::timeout(WRITE_PATIENCE, Arc::clone(&self.writers).acquire_owned()).await;
        let turn = turn.ok().and_then(Result::ok).ok_or_else(|| {
            Error::new(
                ErrorCode::Unavailable,
                "Nothing was changed: too many writes are waiting. Try again later.",
            )
        })?;
        self.call(move |engine| (work(engine), turn).0).await
    }

    /// The engine blocks, so it runs on the runtime's bounded blocking pool.
    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = Arc::clone(&self.engine);
        tokio::task::spawn_blocking(move || work(&engine)).await.unwrap_or_else(|_| Err(crashed()))
    }
}

fn crashed() -> Error {
    Error::internal(
        "The server hit a bug while handling this call. Please report it, with the server's log.",
    )
}

/// Serves until `shutdown` is cancelled, by the caller or by `lorekeep stop`.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    options: Options,
    shutdown: CancellationToken,
) -> std::io::Result<()> {
    let app = App {
        engine,
        options: Arc::new(options),
        shutdown: shutdown.clone(),
        writers: Arc::new(Semaphore::new(CONCURRENT_WRITES)),
    };
    let listener = listener.tap_io(|stream| {
        if let Err(error) = stream.set_nodelay(true) {
            tracing::debug!(%error, "could not turn off Nagle's algorithm");
        }
    });
    let serving = axum::serve(listener, router(app))
        .with_graceful_shutdown(shutdown.clone().cancelled_owned());
    tokio::select! {
        outcome = serving => outcome,
        () = async { shutdown.cancelled().await; tokio::time::sleep(DRAIN_TIME).await } => {
            tracing::warn!("gave up waiting for open requests");
            Ok(())
        }
    }
}

fn router(app: App) -> Router {
    // Inside the guard, so that a route added later needs a token unless it opts out.
    let guarded = Router::new()
        .merge(rest::routes())
        .with_state(app.clone())
        .merge(mcp::routes(app.clone()))
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), guard::authenticate))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check_host));
    Router::new()
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .route("/ready", get(ready))
        .with_state(app.clone())
        .fallback_service(guarded)
        .layer(middleware::from_fn_with_state(app, guard::check_origin))
        .layer(CatchPanicLayer::custom(|_| Failure(crashed()).into_response()))
        .layer(middleware::from_fn(guard::log_request))
}

async fn ready(State(app): State<App>) -> Result<Json<Value>, Failure> {
    let unavailable =
        |_| Error::new(ErrorCode::Unavailable, "The store cannot be read; see the log.");
    app.call(Engine::check_ready).await.map_err(unavailable)?;
    Ok(Json(json!({"status": "ready"})))
}
