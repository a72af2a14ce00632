//! Runs a page, and puts it or its failure in the frame that all pages share.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Html;
use axum::routing::{MethodRouter, get};
use lorekeep_engine::Principal;
use lorekeep_server::App;
use lorekeep_server::failure::{Failure, status_of};
use lorekeep_types::{Error, ErrorCode, Result};

use crate::page_request::PageRequest;

pub(crate) struct Page {
    title: String,
    body: String,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, body: &impl Template) -> Result<Self> {
        Ok(Self { title: title.into(), body: rendered(body)? })
    }
}

pub(crate) fn rendered(template: &impl Template) -> Result<String> {
    template
        .render()
        .map_err(|error| Error::internal(format!("The page cannot be written: {error}.")))
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame<'a> {
    v: &'a PageRequest<'a>,
    page: Page,
}

impl Frame<'_> {
    fn is_in(&self, section: &str) -> bool {
        match section {
            "/ui" => self.v.path.trim_end_matches('/') == section,
            "/ui/projects" => self.v.path.starts_with("/ui/project"),
            _ => self.v.path.starts_with(section),
        }
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Problem<'a> {
    heading: &'a str,
    message: &'a str,
}

fn problem(error: &Error) -> Result<Page> {
    let heading = match error.code {
        ErrorCode::NotFound => "Not found",
        ErrorCode::Forbidden => "Not allowed",
        ErrorCode::InvalidArgument | ErrorCode::TooLarge => "This address cannot be shown",
        _ => "Something went wrong",
    };
    Page::new(heading, &Problem { heading, message: &error.message })
}

pub(crate) fn missing(_: &PageRequest<'_>) -> Result<Page> {
    Err(Error::not_found("There is no page at this address."))
}

pub(crate) fn page(show: fn(&PageRequest<'_>) -> Result<Page>) -> MethodRouter<App> {
    get(async move |State(app): State<App>, who: Extension<Principal>, segments, uri: Uri| {
        let options = app.options.clone();
        let answer = app.call(move |engine| {
            who.labels().timezone.enter(|| {
                let visit = PageRequest::new(engine, &who, &options, &uri, &segments);
                let (status, page) = match show(&visit) {
                    Ok(page) => (StatusCode::OK, page),
                    Err(error) => (status_of(&error), problem(&error)?),
                };
                Ok((status, Html(rendered(&Frame { v: &visit, page })?)))
            })
        });
        answer.await.map_err(Failure)
    })
}
