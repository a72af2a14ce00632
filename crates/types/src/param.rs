//! Declares an operation's arguments once, for its parser, its schemas and its flags.

use serde_json::{Value, json};

use crate::Object;

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Text,
    Time,
    /// With its least and greatest value.
    Count(usize, usize),
    /// From 0 to 1.
    Share,
    Flag,
    List,
    Object,
    OneOf(&'static [&'static str]),
    /// A list of objects that each take these arguments.
    Items(fn() -> Vec<Param>),
}

/// How much of an argument a tool's schema shows. Every byte there costs each agent tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Listing {
    Full,
    Bare,
    Unlisted,
}

#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub shape: Shape,
    pub help: &'static str,
    pub required: bool,
    listing: Listing,
}

impl Param {
    pub(crate) const fn new(name: &'static str, shape: Shape, help: &'static str) -> Self {
        Self { name, shape, help, required: false, listing: Listing::Full }
    }

    /// For an argument that its tool's description explains.
    pub const fn plain(name: &'static str, shape: Shape, required: bool) -> Self {
        Self { name, shape, help: "", required, listing: Listing::Bare }
    }

    pub(crate) const fn text(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Shape::Text, help)
    }

    /// The id of something that is numbered.
    pub(crate) const fn number(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Shape::Count(1, 1 << 53), help).required()
    }

    pub(crate) const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// In a tool's schema without its help, since its name or another tool explains it.
    pub(crate) const fn bare(self) -> Self {
        match self.listing {
            Listing::Unlisted => self,
            _ => Self { listing: Listing::Bare, ..self },
        }
    }

    /// Accepted everywhere, but left out of a tool's schema: it is for programs and people.
    pub(crate) const fn unlisted(self) -> Self {
        Self { listing: Listing::Unlisted, ..self }
    }

    /// With its help and bounds.
    pub fn schema(&self) -> Value {
        let mut schema = self.plain_schema();
        match self.shape {
            Shape::Count(least, most) => {
                (schema["minimum"], schema["maximum"]) = (least.into(), most.into());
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
            Shape::Items(params) => json!({"type": "array", "items": full_schema(&params())}),
        }
    }
}

/// A flat schema with one type for each property: the subset that every MCP client accepts.
pub fn tool_schema(params: &[Param]) -> Object {
    object_schema(params.iter().filter(|param| param.listing != Listing::Unlisted), |param| {
        let mut schema = param.plain_schema();
        if param.listing == Listing::Full {
            schema["description"] = param.help.into();
        }
        schema
    })
}

/// With every argument, its help and its bounds.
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
