//! The REST API. It takes the tools' argument names, in a JSON body or in the query string.

mod arguments;
mod daemon;
mod docs;
pub(crate) mod downloads;
mod openapi;
mod operation;
mod table;

use axum::extract::State;
use axum::routing::{MethodFilter, get, on};
use axum::{Extension, Router};
use lorekeep_engine::Principal;

use crate::App;
pub(crate) use arguments::Arguments;
pub use operation::Operation;

/// What every route's path starts with.
pub const API: &str = "/api/v1";

/// Pages that a person opens in a browser, which cannot send a Bearer token.
pub(crate) const BROWSED: [&str; 3] = ["/docs", "/openapi.json", "/api/v1/openapi.json"];

pub(crate) fn is_import(path: &str) -> bool {
    path.strip_prefix(API) == Some("/import")
}

pub(crate) fn routes() -> Router<App> {
    let mut router = Router::new()
        .route("/docs", get(docs::page))
        .route("/openapi.json", get(openapi::document))
        .route("/api/v1/openapi.json", get(openapi::document))
        .merge(downloads::routes())
        .merge(daemon::routes());
    for operation in Operation::all() {
        let method = MethodFilter::try_from(operation.method.clone());
        let method = method.expect("the table has only the usual methods");
        let handler = async move |State(app): State<App>,
                                  Extension(who): Extension<Principal>,
                                  arguments: Arguments| {
            operation.answer(&app, who, arguments).await
        };
        router = router.route(&format!("{API}{}", operation.path), on(method, handler));
    }
    router
}
