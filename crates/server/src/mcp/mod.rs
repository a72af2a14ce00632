//! The Model Context Protocol. The official SDK speaks it; these modules add the tools, and the
//! transports and leniency that the SDK lacks.

mod handler;
mod http;
mod prompts;
mod resources;
mod rpc;
mod sse;
mod tools;

use axum::Router;
use axum::routing::post;

use crate::App;
pub use rpc::{RpcEnvelope, client_name, mcp_headers, rpc_error};

pub(crate) fn routes(app: App) -> Router {
    let endpoint = http::Endpoint::new(app.clone());
    Router::new()
        .route("/mcp", post(http::post))
        .route("/mcp/", post(http::post))
        .with_state(endpoint.clone())
        .merge(sse::routes(app, endpoint))
}
