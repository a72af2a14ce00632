//! Sends an error as `{"error": {"code", "message"}}`.

use axum::Json;
use axum::extract::OriginalUri;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use lorekeep_types::{Error, ErrorCode, quoted};
use serde_json::json;

pub(crate) struct Failure(pub(crate) Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (status_of(&self.0), Json(json!({"error": self.0}))).into_response();
        let headers = response.headers_mut();
        match self.0.code {
            ErrorCode::Unauthorized => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            ErrorCode::Unavailable => {
                headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"))
            }
            _ => None,
        };
        response
    }
}

pub(crate) async fn no_route(OriginalUri(uri): OriginalUri) -> Failure {
    let message = format!(
        "There is nothing at {}. MCP is at /mcp, and REST under /api/v1.",
        quoted(uri.path())
    );
    Failure(Error::new(ErrorCode::NotFound, message))
}

pub(crate) async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> Failure {
    let message = format!(
        "{} does not take {method}. The Allow header lists what it takes.",
        quoted(uri.path())
    );
    Failure(Error::new(ErrorCode::MethodNotAllowed, message))
}
