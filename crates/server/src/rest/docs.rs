//! The API reference as one page, which has no script and loads nothing.

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use itertools::Itertools;
use lorekeep_types::Error;
use serde_json::Value;

use super::downloads::DOWNLOADS;
use super::openapi::{ABOUT, DOCUMENT, FAILURES};
use crate::failure::Failure;
use crate::{API, Operation};

#[derive(Template)]
#[template(path = "docs.html")]
struct Page {
    groups: Vec<(&'static str, Vec<Route>)>,
    models: Vec<Model>,
}

struct Route {
    operation: &'static Operation,
    arguments: Vec<Field>,
    reply: Type,
}

struct Model {
    name: &'static str,
    about: &'static str,
    /// An enum has these instead of fields.
    values: Vec<&'static str>,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    is_required: bool,
    of: Type,
    about: String,
}

/// A type is shown in words, followed by a link to the model that it names, if any.
struct Type {
    words: String,
    model: Option<String>,
}

pub(super) async fn page() -> Result<impl IntoResponse, Failure> {
    let groups = Operation::all().chunk_by(|a, b| a.group == b.group);
    let groups = groups.map(|group| (group[0].group, group.iter().map(route).collect()));
    let schemas = DOCUMENT["components"]["schemas"].as_object().into_iter().flatten();
    let models =
        schemas.map(|(name, schema)| model(name, schema)).sorted_by_key(|model| model.name);
    let page = Page { groups: groups.collect(), models: models.collect() };
    let unwritten = |error| Error::internal(format!("The page cannot be written: {error}."));
    let html = page.render().map_err(unwritten)?;
    let policy =
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(html)))
}

fn route(operation: &'static Operation) -> Route {
    let described = &DOCUMENT["paths"][format!("{API}{}", operation.path)]
        [operation.method.as_str().to_lowercase()];
    let params = (operation.params)().iter();
    Route {
        operation,
        arguments: params.map(|param| field(param.name, &param.schema(), param.required)).collect(),
        reply: type_of(&described["responses"]["200"]["content"]["application/json"]["schema"]),
    }
}

fn model(name: &'static str, schema: &'static Value) -> Model {
    let variants = || [schema].into_iter().chain(schema["oneOf"].as_array().into_iter().flatten());
    let values = variants().flat_map(|variant| {
        variant["enum"].as_array().into_iter().flatten().chain([&variant["const"]])
    });
    let properties =
        variants().flat_map(|variant| variant["properties"].as_object().into_iter().flatten());
    Model {
        name,
        about: schema["description"].as_str().unwrap_or_default(),
        values: values.filter_map(Value::as_str).collect(),
        fields: properties.map(|(name, schema)| field(name, schema, false)).collect(),
    }
}

fn field(name: &str, schema: &Value, is_required: bool) -> Field {
    let about = schema["description"].as_str().unwrap_or_default().to_owned();
    Field { name: name.to_owned(), is_required, of: type_of(schema), about }
}

fn type_of(schema: &Value) -> Type {
    let words = |words: String| Type { words, model: None };
    let names = |list: &Value, joint| match list.as_array() {
        Some(names) => names.iter().filter_map(Value::as_str).join(joint),
        None => list.as_str().unwrap_or("any").to_owned(),
    };
    if let Some(model) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return Type { words: String::new(), model: Some(model.to_owned()) };
    }
    let within = |outer: &str, inner| {
        let Type { words, model } = type_of(inner);
        Type { words: format!("{outer} {words}"), model }
    };
    match schema {
        _ if schema["anyOf"].is_array() => within("null or", &schema["anyOf"][0]),
        _ if schema["items"].is_object() => within("list of", &schema["items"]),
        _ if schema["enum"].is_array() => words(names(&schema["enum"], " | ")),
        _ if schema["const"].is_string() => words(names(&schema["const"], "")),
        _ if schema["format"] == "date-time" => {
            words(names(&schema["type"], " or ").replace("string", "time"))
        }
        _ => words(names(&schema["type"], " or ")),
    }
}
