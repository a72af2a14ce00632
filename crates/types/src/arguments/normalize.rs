//! The one pass that makes arguments strict before `serde` reads them, or says what is wrong.

use serde_json::Value;

use super::coerce::{self, missing, wrong};
use super::param::{Param, Shape};
use crate::{Error, MemoryId, Object, Result, did_you_mean, limits, quoted};

/// Returns each argument that was given, in its declared shape and within its limits.
pub(crate) fn normalized(arguments: Value, params: &[Param]) -> Result<Object> {
    let mut given = match arguments {
        Value::Object(object) => object,
        Value::Null => Object::new(),
        other => return Err(wrong("The arguments", "a JSON object", &other)),
    };
    given.retain(|_, value| !value.is_null());
    refuse_unknown(&given, params)?;
    let mut strict = Object::new();
    for param in params {
        let value = match given.swap_remove(param.name) {
            Some(value) if param.rules.refuses_blank && is_blank(&value) => {
                let problem = format!("{} is empty. Give it a value, or leave it out.", param.name);
                return Err(Error::invalid(problem));
            }
            Some(value) if coerce::is_empty_text(&value) => {
                param.rules.is_clearable.then_some(Value::Null)
            }
            value => value.map(|value| strict_value(param, value)).transpose()?,
        };
        match value {
            Some(value) => _ = strict.insert(param.name.to_owned(), value),
            None if param.required => return Err(missing(param.name, param.rules.if_missing)),
            None => {}
        }
    }
    Ok(strict)
}

/// Ignoring an unknown name would silently drop what the caller meant.
fn refuse_unknown(given: &Object, params: &[Param]) -> Result<()> {
    let names = || params.iter().map(|param| param.name);
    let Some(unknown) = given.keys().find(|key| !names().any(|name| name == *key)) else {
        return Ok(());
    };
    let known = match params {
        [] => "There are none".to_owned(),
        _ => format!("The arguments are: {}", Vec::from_iter(names()).join(", ")),
    };
    let hint = did_you_mean(unknown, names());
    Err(Error::invalid(format!("Unknown argument {}.{hint} {known}.", quoted(unknown))))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.chars().all(|c| c.is_whitespace() || ",[]{}\"".contains(c)),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(object) => object.is_empty(),
        other => other.is_null(),
    }
}

pub(super) fn strict_value(param: &Param, value: Value) -> Result<Value> {
    let Param { name, rules, .. } = *param;
    Ok(match param.shape {
        Shape::Items(_) => batch(name, value)?,
        Shape::List => list(param, value)?,
        _ if rules.is_shown_as_one => list(param, value)?,
        Shape::Text if rules.is_verbatim => {
            let text = coerce::text(name, value)?;
            limits::check_size(name, text.len(), rules.max_bytes, rules.if_too_long)?;
            text.into()
        }
        Shape::Text => {
            let line = coerce::line(name, value, rules.max_bytes)?;
            if rules.is_word { coerce::as_word(&line) } else { line }.into()
        }
        Shape::OneOf(names) => {
            coerce::choice(name, &coerce::line(name, value, rules.max_bytes)?, names)?.into()
        }
        Shape::Time => coerce::time(name, &value, rules.is_end)?.to_string().into(),
        Shape::Count(min, max) => coerce::count(name, &value, min, max)?.into(),
        Shape::Share => coerce::share(name, &value)?.into(),
        Shape::Flag => coerce::flag(name, &value)?.into(),
        Shape::Object => {
            let object = coerce::object(name, value)?;
            if !rules.is_unlimited {
                limits::check_metadata(name, &object)?;
            }
            object.into()
        }
    })
}

fn list(param: &Param, value: Value) -> Result<Value> {
    let name = param.name;
    let item = |item: String| match param.item {
        Some(Shape::OneOf(names)) => Ok(coerce::choice(name, &item, names)?.into()),
        _ if param.rules.has_ids => match item.parse::<MemoryId>() {
            Ok(id) => Ok(id.as_str().into()),
            Err(error) => Err(Error::invalid(format!("In {name}: {error}"))),
        },
        _ => Ok(Value::from(item)),
    };
    coerce::names(name, value, param.rules)?.into_iter().map(item).collect()
}

/// The items are left as they are, for their request to parse one by one.
fn batch(name: &str, value: Value) -> Result<Value> {
    match value.as_array().map(Vec::len) {
        Some(0..=limits::BATCH) => Ok(value),
        Some(count) => Err(Error::too_large(format!(
            "The batch has {count} {name}; the limit is {}. Send it in several batches.",
            limits::BATCH
        ))),
        None => Err(wrong(name, "a list of objects", &value)),
    }
}
