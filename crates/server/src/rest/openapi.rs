//! The OpenAPI document, written from the table of operations.

use std::sync::LazyLock;

use axum::Json;
use lorekeep_types::{Error, Object, Param, Shape, full_schema};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::downloads::{DOWNLOADS, Download};
use crate::{API, Operation};

pub(super) const ABOUT: &str = "Every route takes `Authorization: Bearer TOKEN`. Arguments go in a JSON \
    body or in the query string, and are read more leniently than the schemas say: a number or a \
    list may be a string, a time may be a date, and null or an empty string means absent. A request \
    that fails changes nothing. A write that is sent again with the same `Idempotency-Key` header \
    returns its first result.";

pub(super) const FAILURES: [(&str, &str); 9] = [
    ("400", "An argument is missing or wrong; the message says which."),
    ("401", "The token is missing, unknown, expired or revoked."),
    ("403", "The token lacks the scope or the project, or the host name is not allowed."),
    ("404", "There is no such thing, or the token does not cover it."),
    ("408", "The body came too slowly."),
    ("409", "It is at odds with what is stored, as with an outdated version."),
    ("413", "It is past a size limit."),
    (
        "429",
        "The token or the address is past its rate. Retry after the time that Retry-After gives.",
    ),
    ("503", "The server is overloaded, or the store cannot be used just now. Retry."),
];

/// What every route answers with when it fails.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Failure {
    error: Error,
}

pub(super) static DOCUMENT: LazyLock<Value> = LazyLock::new(write);

pub(super) async fn document() -> Json<&'static Value> {
    Json(&DOCUMENT)
}

fn write() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut schemas = settings
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let mut paths = json!({});
    for operation in Operation::all() {
        let method = operation.method.as_str().to_lowercase();
        paths[format!("{API}{}", operation.path)][method] = describe(operation, &mut schemas);
    }
    for Download { id, path, summary, media_type, params } in DOWNLOADS {
        let is_in_path = |param: &Param| path.contains(&format!("{{{}}}", param.name));
        paths[format!("{API}{path}")]["get"] = json!({
            "operationId": id,
            "summary": summary,
            "tags": ["Backups"],
            "parameters": Vec::from_iter(params().iter().map(|param| parameter(param, is_in_path(param)))),
            "responses": responses(json!({media_type: {}})),
        });
    }
    let failure = as_json(schemas.subschema_for::<Failure>().into());
    let response = |(status, meaning): (&str, &str)| {
        (status.to_owned(), json!({"description": meaning, "content": failure}))
    };
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Lorekeep", "version": env!("CARGO_PKG_VERSION"), "description": ABOUT},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": Object::from_iter(FAILURES.map(response)),
            "schemas": schemas.take_definitions(true),
        },
    })
}

fn describe(operation: &Operation, schemas: &mut SchemaGenerator) -> Value {
    let (outside, in_body): (Vec<Param>, Vec<_>) = (operation.params)()
        .iter()
        .partition(|param| operation.is_in_path(param) || !operation.has_body());
    let mut described = json!({
        "operationId": operation.id,
        "summary": operation.summary,
        "tags": [operation.group],
        "parameters": outside.iter().map(|param| parameter(param, operation.is_in_path(param))).collect::<Vec<_>>(),
        "responses": responses(as_json((operation.reply)(schemas).into())),
    });
    if !in_body.is_empty() {
        let is_required = in_body.iter().any(|param| param.required);
        described["requestBody"] =
            json!({"required": is_required, "content": as_json(full_schema(&in_body).into())});
    }
    described
}

fn responses(content: Value) -> Value {
    let mut responses = json!({"200": {"description": "Done.", "content": content}});
    for (status, _) in FAILURES {
        responses[status] = json!({"$ref": format!("#/components/responses/{status}")});
    }
    responses
}

fn parameter(param: &Param, is_in_path: bool) -> Value {
    let place = if is_in_path { "path" } else { "query" };
    let mut parameter = json!({"name": param.name, "in": place, "required": param.required, "description": param.help});
    match param.shape {
        Shape::Object => parameter["content"] = as_json(param.schema()),
        Shape::List => (parameter["schema"], parameter["explode"]) = (param.schema(), false.into()),
        _ => parameter["schema"] = param.schema(),
    }
    parameter
}

fn as_json(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}
