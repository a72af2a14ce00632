//! The Model Context Protocol. The official SDK speaks it; these modules add the tools, and the
//! transports and leniency that the SDK lacks.

mod handler;
mod http;
mod offline;
mod own;
mod prompts;
mod resources;
mod rpc;
mod sse;

use std::sync::Arc;

use axum::Router;
use axum::routing::post;

use crate::App;
pub use offline::offline_result;
pub use own::own_profile;
pub use rpc::{RpcEnvelope, client_name, mcp_headers, rpc_error, tool_reply};

pub(crate) fn routes(app: App) -> Router {
    let endpoints: Arc<[_]> =
        app.profiles.iter().map(|profile| http::Endpoint::new(app.clone(), profile)).collect();
    Router::new()
        .route("/mcp", post(http::post))
        .route("/mcp/", post(http::post))
        .route("/compat/{profile}/mcp", post(http::post))
        .with_state(endpoints.clone())
        .merge(sse::routes(app, endpoints))
}
