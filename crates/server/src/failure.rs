//! Sends an error as `{"error": {"code", "message"}}`.

use axum::Json;
use axum::extract::OriginalUri;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use lorekeep_types::{Error, ErrorCode, quoted};
use serde_json::{Value, json};

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        respond(&self.0, json!({"error": self.0}))
    }
}

/// Sends any body with the status and the headers that go with the error.
pub(crate) fn respond(error: &Error, body: Value) -> Response {
    let may_retry = matches!(error.code, ErrorCode::Unavailable | ErrorCode::RateLimited);
    (status_of(error), may_retry.then_some([(header::RETRY_AFTER, 1)]), Json(body)).into_response()
}

pub(crate) async fn no_route(OriginalUri(uri): OriginalUri) -> Failure {
    no_route_at(uri.path())
}

pub fn no_route_at(path: &str) -> Failure {
    let message =
        format!("There is nothing at {}. MCP is at /mcp, and REST under /api/v1.", quoted(path));
    Failure(Error::not_found(message))
}

pub(crate) async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> Failure {
    let path = quoted(uri.path());
    let message = format!("{path} does not take {method}. The Allow header lists what it takes.");
    Failure(Error::new(ErrorCode::MethodNotAllowed, message))
}

pub(crate) fn overloaded(why: &str) -> Error {
    Error::new(ErrorCode::Unavailable, format!("Nothing was changed: {why}. Try again later."))
}

pub(crate) fn crashed() -> Error {
    Error::internal(
        "The server hit a bug while handling this call. Please report it, with the server's log.",
    )
}
