//! Lists a request's arguments from the schema that `schemars` derives for its struct.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

use super::param::{Param, Shape};
use super::rules::Rules;

/// Each type's list is made on first use, and lives as long as the program.
pub(super) fn params_of<T: JsonSchema + 'static>() -> &'static [Param] {
    static LISTS: Mutex<BTreeMap<TypeId, &'static [Param]>> = Mutex::new(BTreeMap::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    lists.entry(TypeId::of::<T>()).or_insert_with(|| {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = T::json_schema(&mut settings.into_generator());
        params_in(Box::leak(Box::new(schema.to_value())))
    })
}

fn params_in(schema: &'static Value) -> &'static [Param] {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let params = fields.map(|(name, field)| {
        let rules = Rules::deserialize(field).expect("only the functions of `rules` write these");
        let item = has_type(field, "array").then(|| shape_of(&field["items"]));
        Param {
            name,
            shape: item.filter(|_| rules.is_shown_as_one).unwrap_or_else(|| shape_of(field)),
            // A doc comment keeps its line breaks.
            help: field["description"].as_str().unwrap_or_default().replace('\n', " ").leak(),
            required: elements(&schema["required"]).any(|required| required == name),
            item,
            rules,
        }
    });
    Vec::from_iter(params).leak()
}

fn shape_of(field: &'static Value) -> Shape {
    let (choices, is) = (choices(field), |name| has_type(field, name));
    let bound = |name| field[name].as_u64().and_then(|bound| bound.try_into().ok());
    if !choices.is_empty() {
        Shape::OneOf(choices.leak())
    } else if is("array") && has_type(&field["items"], "object") {
        Shape::Items(params_in(&field["items"]))
    } else if is("array") {
        Shape::List
    } else if is("object") {
        Shape::Object
    } else if is("boolean") {
        Shape::Flag
    } else if is("integer") {
        Shape::Count(bound("minimum").unwrap_or(0), bound("maximum").unwrap_or(usize::MAX))
    } else if is("number") {
        Shape::Share
    } else if field["format"] == "date-time" {
        Shape::Time
    } else {
        Shape::Text
    }
}

/// `schemars` writes documented variants as alternatives, and so an `Option` of such an enum too.
fn choices(field: &'static Value) -> Vec<&'static str> {
    let own = elements(&field["enum"]).chain([&field["const"]]).filter_map(Value::as_str);
    let own = Vec::from_iter(own);
    let alternatives = elements(&field["oneOf"]).chain(elements(&field["anyOf"]));
    if own.is_empty() { alternatives.flat_map(choices).collect() } else { own }
}

fn has_type(field: &Value, name: &str) -> bool {
    field["type"] == name || elements(&field["type"]).any(|own| own == name)
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
