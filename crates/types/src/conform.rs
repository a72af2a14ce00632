//! Holds arguments to their parameters, for operations that have no request type of their own.

use serde_json::Value;

use crate::args::{Args, missing, wrong};
use crate::time::Edge;
use crate::{Object, Param, Result, Shape, limits};

/// Each comes back in its own shape, however it was sent. Nulls stay, and unknown names go. A count
/// with no upper bound may be any whole number.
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
    let name = param.name;
    let args =
        || Args::new(Object::from_iter([(name.to_owned(), given.clone())]).into(), &[*param]);
    let text = |value: &Value| match value {
        Value::String(_) => Ok(value.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
        _ => Err(wrong(name, "a string", value)),
    };
    Ok(match (param.shape, given) {
        (_, Value::Null) => Value::Null,
        (Shape::Text, Value::String(text))
            if param.required && text.trim().is_empty() && name != "query" =>
        {
            return Err(missing(name, "It is required."));
        }
        (Shape::Text, _) => text(given)?,
        (Shape::Time, _) => args()?.time(name, Edge::Start)?.map(|time| time.to_string()).into(),
        (Shape::Count(_, usize::MAX), _) if given.is_i64() => given.clone(),
        (Shape::Count(..), _) => args()?.count(name)?.into(),
        (Shape::Share, _) => args()?.share(name)?.into(),
        (Shape::Flag, _) => args()?.maybe_flag(name)?.into(),
        (Shape::Object, _) => args()?.object(name)?.into(),
        (Shape::List, Value::Array(items)) => items.iter().map(text).collect::<Result<_>>()?,
        (Shape::List, _) => args()?.names_up_to(name, limits::BATCH)?.into(),
        (Shape::OneOf(names), _) if names.iter().any(|name| given == name) => given.clone(),
        (Shape::OneOf(_), _) if given == "" && !param.required => Value::Null,
        (Shape::OneOf(names), _) => {
            return Err(wrong(name, &format!("one of {}", names.join(", ")), given));
        }
        (Shape::Items(params), Value::Array(items)) => {
            let params = params();
            let item = |(index, item)| {
                conformed(item, &params).map_err(|error| error.in_list_at(name, index))
            };
            items.iter().enumerate().map(item).collect::<Result<_>>()?
        }
        (Shape::Items(_), _) => return Err(wrong(name, "a list of objects", given)),
    })
}
