//! OAuth's forms and errors.

use axum::response::{IntoResponse, Response};
use lorekeep_types::{Error, ErrorCode};
use serde_json::json;

use crate::failure::respond;
use crate::http::Form;

/// One of OAuth's error codes, and what to tell a person.
#[derive(Debug)]
pub(super) struct Refusal(pub(super) &'static str, pub(super) Error);

impl Refusal {
    pub(super) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self(code, Error::invalid(message))
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::new("invalid_request", message)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let code = match error.code {
            ErrorCode::Unavailable | ErrorCode::RateLimited => "temporarily_unavailable",
            ErrorCode::Internal => "server_error",
            _ => "invalid_request",
        };
        Self(code, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        respond(&self.1, json!({"error": self.0, "error_description": self.1.message}))
    }
}

/// OAuth forbids a field that is given twice.
impl Form {
    pub(super) fn get(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (first, None) => Ok(first),
            _ => Err(Refusal::invalid(format!("{name} is given twice."))),
        }
    }

    pub(super) fn require(&self, name: &str) -> Result<&str, Refusal> {
        self.get(name)?.ok_or_else(|| Refusal::invalid(format!("{name} is missing.")))
    }
}
