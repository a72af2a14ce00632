//! The operations of the REST API, for a browser, whose cookie opens nothing outside `/ui`.

use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use lorekeep_engine::Principal;
use lorekeep_server::failure::Failure;
use lorekeep_server::http::Arguments;
use lorekeep_server::{App, Operation, rest};
use lorekeep_types::{Error, quoted};

pub(crate) async fn run(
    app: State<App>,
    who: Extension<Principal>,
    Path(id): Path<String>,
    Arguments(mut arguments, permit): Arguments,
) -> Result<Response, Failure> {
    let operation = Operation::all().iter().find(|operation| operation.id == id);
    let operation = operation
        .ok_or_else(|| Error::not_found(format!("No operation is named {}.", quoted(&id))))?;
    // It came from the path, and is no argument of the operation.
    arguments["operation"].take();
    rest::answer(operation, app, who, Arguments(arguments, permit)).await
}
