//! The operations of the REST API, for a browser, whose cookie opens nothing outside `/ui`.

use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use lorekeep_engine::Principal;
use lorekeep_types::{Error, quoted};

use crate::failure::Failure;
use crate::rest::Arguments;
use crate::{App, Operation};

pub(super) async fn run(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    Path(id): Path<String>,
    Arguments(mut arguments, share): Arguments,
) -> Result<Response, Failure> {
    let operation = Operation::all().iter().find(|operation| operation.id == id);
    let operation = operation
        .ok_or_else(|| Error::not_found(format!("No operation is named {}.", quoted(&id))))?;
    // It came from the path, and is no argument of the operation.
    arguments["operation"].take();
    operation.answer(&app, who, Arguments(arguments, share)).await
}
