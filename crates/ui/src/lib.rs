//! The web UI. Pages are rendered here, and their script makes changes through the operations of the
//! REST API, so that both obey the same permissions.

mod actions;
mod assets;
mod cards;
mod charts;
mod diff;
mod frame;
mod highlight;
mod markdown;
mod page_request;
mod pages;
mod reasons;
mod rows;
mod session;
mod upload;
mod words;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, map_response};
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use lorekeep_server::App;
use lorekeep_server::rest::downloads;

use frame::page;
use pages::{
    activity, editor, graph, maintenance, memories, memory, overview, projects, review, sessions,
    settings, timeline,
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<App> {
    Router::new()
        .route("/ui", page(overview::show))
        .route("/ui/", page(overview::show))
        .route("/ui/memories", page(memories::list))
        .route("/ui/memories/new", page(editor::blank))
        .route("/ui/memories/{id}", page(memory::show))
        .route("/ui/memories/{id}/edit", page(editor::filled))
        .route("/ui/memories/{id}/history", page(memory::history))
        .route("/ui/memories/{id}/timeline", page(timeline::show))
        .route("/ui/sessions", page(sessions::show))
        .route("/ui/projects", page(projects::list))
        .route("/ui/projects/folders", page(projects::folders))
        .route("/ui/project", page(projects::show))
        .route("/ui/project/merge", page(projects::merge))
        .route("/ui/graph", page(graph::show))
        .route("/ui/review", page(review::conflicts))
        .route("/ui/review/beliefs", page(review::beliefs))
        .route("/ui/review/reflections", page(review::reflections))
        .route("/ui/review/superseded", page(maintenance::superseded))
        .route("/ui/review/maintenance", page(maintenance::list))
        .route("/ui/review/maintenance/preview", page(maintenance::preview))
        .route("/ui/review/maintenance/{run}", page(maintenance::show))
        .route("/ui/activity", page(activity::live))
        .route("/ui/activity/audit", page(activity::audit))
        .route("/ui/settings", page(settings::access))
        .route("/ui/settings/people", page(settings::people))
        .route("/ui/settings/retention", page(settings::retention))
        .route("/ui/settings/defaults", page(settings::defaults))
        .route("/ui/settings/data", page(settings::data))
        .route("/ui/export", get(downloads::export))
        .route("/ui/backups/{backup}", get(downloads::backup))
        .route("/ui/{*path}", page(frame::missing))
        .route("/ui/do/{operation}", post(actions::run))
        .route("/ui/import", post(upload::import))
        .route("/ui/sign-out", post(session::sign_out))
        .route_layer(from_fn(session::refuse_forgery))
        .route_layer(map_response(add_security_headers))
}

/// A browser can reach these before it signs in.
pub fn open_routes() -> Router<App> {
    Router::new()
        .route("/ui/sign-in", get(session::ask).post(session::sign_in))
        .route("/ui/enter", get(session::enter))
        .route("/ui/assets/{stamp}/{name}", get(assets::serve))
        .route("/favicon.ico", get(async || Redirect::temporary(&assets::url("icon.svg"))))
        .route_layer(map_response(add_security_headers))
}

async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
