//! The page on which the owner signs in and says what a client may do.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use lorekeep_engine::OAuthClient;
use lorekeep_types::{Choice, Error, Permission};

use super::{documents, redirects};
use crate::app::crashed;
use crate::failure::{Failure, status_of};

/// Without `form-action`, which browsers also hold the redirect to.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'";
const OFFERED: [(Permission, &str); 4] = [
    (Permission::Read, "Read memories"),
    (Permission::Write, "Save and change memories"),
    (Permission::Delete, "Delete memories"),
    (Permission::Stats, "See counts and status"),
];

/// What is filled in, so that a mistake does not lose it.
#[derive(Default)]
pub(super) struct Choices {
    pub(super) user: String,
    pub(super) scopes: Vec<Permission>,
    pub(super) projects: String,
}

#[derive(Template)]
#[template(path = "consent.html")]
pub(super) struct Page<'a> {
    pub(super) client: &'a OAuthClient,
    pub(super) destination: String,
    pub(super) carried: Vec<(&'static str, &'a str)>,
    pub(super) vouched_user: Option<String>,
    pub(super) projects: Vec<String>,
    pub(super) choices: Choices,
    pub(super) problem: Option<Error>,
}

impl Page<'_> {
    /// The site that vouches for the client's name.
    fn publisher(&self) -> Option<String> {
        documents::is_document(&self.client.id).then(|| redirects::destination(&self.client.id))
    }
}

impl IntoResponse for Page<'_> {
    fn into_response(self) -> Response {
        html(self.problem.as_ref().map_or(StatusCode::OK, status_of), &self)
    }
}

#[derive(Template)]
#[template(path = "dead_end.html")]
struct DeadEnd(String);

/// For a request whose redirect cannot be trusted, or that no choice would put right.
pub(super) fn dead_end(error: Error) -> Response {
    html(status_of(&error), &DeadEnd(error.message))
}

fn html(status: StatusCode, page: &impl Template) -> Response {
    let Ok(page) = page.render() else { return Failure(crashed()).into_response() };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (status, headers, Html(page)).into_response()
}
