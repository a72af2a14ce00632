//! The routes by which the `lorekeep` command manages its own daemon.

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Extension, Json, Router};
use lorekeep_engine::Principal;
use lorekeep_types::{Error, ErrorCode, IssuedToken};
use serde_json::{Value, json};

use crate::App;
use crate::failure::Failure;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/api/v1/daemon/first-token", post(first_token))
        .route("/api/v1/daemon/stop", post(stop))
}

async fn first_token(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
) -> Result<Json<Option<IssuedToken>>, Failure> {
    require_pairing(&who)?;
    Ok(Json(app.call(move |engine| engine.tokens().create_first(&who)).await?))
}

async fn stop(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
) -> Result<(StatusCode, Json<Value>), Failure> {
    require_pairing(&who)?;
    app.shutdown.cancel();
    Ok((StatusCode::ACCEPTED, Json(json!({"status": "stopping"}))))
}

fn require_pairing(who: &Principal) -> Result<(), Error> {
    let message = "Only the lorekeep command on the server's machine may do this.";
    who.is_paired().then_some(()).ok_or_else(|| Error::new(ErrorCode::Forbidden, message))
}
