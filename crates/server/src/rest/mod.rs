//! The REST API. It takes the tools' argument names, in a JSON body or in the query string.

mod daemon;
mod docs;
pub mod downloads;
mod openapi;

use axum::extract::State;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use axum::{Extension, Json, Router};
use lorekeep_engine::Principal;
use serde_json::json;

use crate::failure::{Failure, respond};
use crate::http::Arguments;
use crate::profile::Route;
use crate::{API, App, Operation};

type Caller = Extension<Principal>;

pub(crate) fn routes(app: &App) -> Router<App> {
    let filter = |method: &Method| {
        MethodFilter::try_from(method.clone()).expect("the tables have only the usual methods")
    };
    let mut router = Router::new()
        .route("/docs", get(docs::page))
        .route("/openapi.json", get(openapi::document))
        .route("/api/v1/openapi.json", get(openapi::document))
        .merge(downloads::routes())
        .merge(daemon::routes());
    for operation in Operation::all() {
        let handler = move |app, who, arguments| answer(operation, app, who, arguments);
        let handler = on(filter(&operation.method), handler);
        router = router.route(&format!("{API}{}", operation.path), handler);
    }
    // A profile's routes are under its name. Those of the one that is served are at their own paths too.
    let mounts = app.profiles.iter().map(|profile| (format!("/compat/{}", profile.name), *profile));
    for (prefix, profile) in mounts.chain([(String::new(), app.profile())]) {
        for route in profile.routes {
            let handler = move |app, who, arguments| answer_as_profile(route, app, who, arguments);
            let handler = on(filter(route.method), handler);
            router = router.route(&format!("{prefix}{}", route.path), handler);
        }
    }
    router
}

pub async fn answer(
    operation: &'static Operation,
    State(app): State<App>,
    Extension(who): Caller,
    Arguments(arguments, permit): Arguments,
) -> Result<Response, Failure> {
    let call = (operation.id, operation.writes());
    let json = app.run(who, call, arguments, move |engine, who, arguments| {
        ((operation.run)(engine, who, arguments), permit).0
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], json.await?).into_response())
}

async fn answer_as_profile(
    route: &'static Route,
    State(app): State<App>,
    Extension(who): Caller,
    Arguments(arguments, permit): Arguments,
) -> Response {
    let call = (route.path, route.method != Method::GET);
    let reply = app.run(who, call, arguments, move |engine, who, arguments| {
        ((route.run)(engine, who, arguments), permit).0
    });
    match reply.await {
        Ok(reply) => Json(reply).into_response(),
        Err(error) => respond(&error, json!({"error": error.message, "detail": error.message})),
    }
}
