//! Reads the arguments of another product's tool, which has a list of parameters but no request type.

use serde_json::Value;

use super::coerce::{self, missing, wrong};
use super::normalize::strict_value;
use super::param::{Param, Shape};
use super::rules::Rules;
use crate::{Object, Result, limits};

/// Brings each argument into its declared shape. Unlike for our own requests, nulls stay and unknown
/// names are dropped, as these products expect. A count with no upper bound may be any whole number.
pub fn conformed(arguments: &Value, params: &[Param]) -> Result<Object> {
    let mut conformed = Object::new();
    for param in params {
        match arguments.get(param.name) {
            None | Some(Value::Null) if param.required => {
                return Err(missing(param.name, "It is required."));
            }
            None => {}
            Some(given) => _ = conformed.insert(param.name.to_owned(), shaped(param, given)?),
        }
    }
    Ok(conformed)
}

fn shaped(param: &Param, given: &Value) -> Result<Value> {
    let (name, is_empty) = (param.name, coerce::is_empty_text(given));
    let text = |value: &Value| coerce::text(name, value.clone());
    Ok(match (param.shape, given) {
        (_, Value::Null) => Value::Null,
        (Shape::Text, _) if is_empty && param.required && name != "query" => {
            return Err(missing(name, "It is required."));
        }
        (Shape::Text, _) => text(given)?.into(),
        (Shape::OneOf(names), _) if names.iter().any(|name| given == name) => given.clone(),
        (Shape::OneOf(_), _) if given == "" && !param.required => Value::Null,
        (Shape::OneOf(names), _) => {
            return Err(wrong(name, &format!("one of {}", names.join(", ")), given));
        }
        (Shape::Items(params), Value::Array(items)) => {
            let item = |(index, item)| {
                conformed(item, params).map_err(|error| error.in_list_at(name, index))
            };
            items.iter().enumerate().map(item).collect::<Result<_>>()?
        }
        (Shape::Items(_), _) => return Err(wrong(name, "a list of objects", given)),
        _ if is_empty => Value::Null,
        (Shape::Count(_, usize::MAX), _) if given.is_i64() => given.clone(),
        (Shape::Object, _) => coerce::object(name, given.clone())?.into(),
        (Shape::List, Value::Array(items)) => items.iter().map(text).collect::<Result<_>>()?,
        (Shape::List, _) => {
            coerce::names(name, given.clone(), Rules { max_items: limits::BATCH, ..Rules::NONE })?
                .into()
        }
        _ => strict_value(param, given.clone())?,
    })
}
