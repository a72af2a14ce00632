//! The page on which the owner signs in and says what a client may do.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use lorekeep_engine::OAuthClient;
use lorekeep_types::{Choice, Error, Permission};

use super::documents;
use crate::failure::{Failure, crashed, status_of};
use crate::options::redirects;

/// The policy has no `form-action`, since browsers would hold the redirect to it too.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'";
const OFFERED: [(Permission, &str); 4] = [
    (Permission::Read, "Read memories"),
    (Permission::Write, "Save and change memories"),
    (Permission::Delete, "Delete memories"),
    (Permission::Stats, "See counts and status"),
];

/// The page shows these again, so that a mistake does not lose what was filled in.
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
    pub(super) proxy_user: Option<String>,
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
#[template(path = "error_page.html")]
struct ErrorPage(String);

/// This is shown when a request's redirect cannot be trusted, or when no choice would put it right.
pub(super) fn error_page(error: Error) -> Response {
    html(status_of(&error), &ErrorPage(error.message))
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
