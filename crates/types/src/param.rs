//! Declares an operation's arguments once, for both its parser and its schema.

use serde_json::{Value, json};

use crate::Object;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Shape {
    Text,
    Integer,
    Number,
    Flag,
    List,
    Object,
    OneOf(&'static [&'static str]),
}

#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub(crate) name: &'static str,
    shape: Shape,
    help: &'static str,
    required: bool,
    listed: bool,
}

impl Param {
    pub(crate) const fn new(name: &'static str, shape: Shape, help: &'static str) -> Self {
        Self { name, shape, help, required: false, listed: true }
    }

    pub(crate) const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Accepted everywhere, but left out of the tool schema: it is for programs, and every
    /// listed argument costs each agent tokens.
    pub(crate) const fn unlisted(self) -> Self {
        Self { listed: false, ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            Shape::Text => json!({"type": "string"}),
            Shape::Integer => json!({"type": "integer"}),
            Shape::Number => json!({"type": "number"}),
            Shape::Flag => json!({"type": "boolean"}),
            Shape::List => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Object => json!({"type": "object"}),
            Shape::OneOf(names) => json!({"type": "string", "enum": names}),
        };
        schema["description"] = self.help.into();
        schema
    }
}

/// A flat schema with one type for each property: the subset that every MCP client accepts.
pub fn json_schema(params: &[Param]) -> Object {
    let listed = || params.iter().filter(|param| param.listed);
    let properties: Object = listed().map(|param| (param.name.into(), param.schema())).collect();
    let required: Vec<_> = listed().filter(|param| param.required).map(Param::name).collect();
    let mut schema = Object::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}
