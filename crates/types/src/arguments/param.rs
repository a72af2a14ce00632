//! Describes one argument, and writes a list of them as a JSON Schema.

use serde_json::{Value, json};

use super::rules::Rules;
use crate::Object;

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Text,
    Time,
    /// A whole number between these two, inclusive.
    Count(usize, usize),
    /// A number from 0 to 1.
    Share,
    Flag,
    List,
    Object,
    OneOf(&'static [&'static str]),
    /// A list of objects that each take these arguments.
    Items(&'static [Param]),
}

#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub shape: Shape,
    pub help: &'static str,
    pub required: bool,
    /// The shape of each item, if the argument is a list.
    pub(super) item: Option<Shape>,
    pub(super) rules: Rules,
}

impl Param {
    /// Declares an argument of another product's tool, whose description explains it.
    pub const fn plain(name: &'static str, shape: Shape, required: bool) -> Self {
        let rules = Rules { is_bare: true, ..Rules::NONE };
        Self { name, shape, help: "", required, item: None, rules }
    }

    /// Whether the argument is a list whose items may have commas.
    pub fn has_sentences(&self) -> bool {
        self.rules.has_sentences
    }

    /// Unlike a tool's schema, this one always has the help and the bounds.
    pub fn schema(&self) -> Value {
        let mut schema = self.plain_schema();
        match self.shape {
            Shape::Count(min, max) => {
                (schema["minimum"], schema["maximum"]) = (min.into(), max.into());
            }
            Shape::Share => (schema["minimum"], schema["maximum"]) = (0.into(), 1.into()),
            Shape::Time => schema["format"] = "date-time".into(),
            _ => {}
        }
        if !self.help.is_empty() {
            schema["description"] = self.help.into();
        }
        schema
    }

    fn plain_schema(&self) -> Value {
        match self.shape {
            Shape::Text | Shape::Time => json!({"type": "string"}),
            Shape::Count(..) => json!({"type": "integer"}),
            Shape::Share => json!({"type": "number"}),
            Shape::Flag => json!({"type": "boolean"}),
            Shape::List => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Object => json!({"type": "object"}),
            Shape::OneOf(names) => json!({"type": "string", "enum": names}),
            // An import's records have shapes of their own, which are not listed here.
            Shape::Items([]) => json!({"type": "array", "items": {"type": "object"}}),
            Shape::Items(params) => json!({"type": "array", "items": full_schema(params)}),
        }
    }
}

/// A flat schema with one type for each property: the subset that every MCP client accepts.
pub fn tool_schema(params: &[Param]) -> Object {
    object_schema(params.iter().filter(|param| !param.rules.is_unlisted), |param| {
        let mut schema = param.plain_schema();
        if !param.rules.is_bare {
            let brief = Some(param.rules.brief_help).filter(|brief| !brief.is_empty());
            schema["description"] = brief.unwrap_or(param.help).into();
        }
        schema
    })
}

/// This schema has every argument, with its help and its bounds.
pub fn full_schema(params: &[Param]) -> Object {
    let mut schema = object_schema(params.iter(), Param::schema);
    schema.insert("additionalProperties".into(), false.into());
    schema
}

fn object_schema<'a>(
    params: impl Iterator<Item = &'a Param> + Clone,
    describe: impl Fn(&Param) -> Value,
) -> Object {
    let properties: Object =
        params.clone().map(|param| (param.name.into(), describe(param))).collect();
    let required: Vec<_> = params.filter(|param| param.required).map(|param| param.name).collect();
    let mut schema = Object::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}
