//! Reads arguments as agents really send them: numbers in strings, lists as comma-separated or
//! JSON text, any case, and `null` or `""` for what is absent.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::Value;

use crate::param::Shape;
use crate::requests::Request;
use crate::time::{self, Edge};
use crate::{Choice, Error, MemoryId, Object, Param, Result, did_you_mean, limits, quoted};

pub(crate) struct Args {
    given: Object,
    params: Vec<Param>,
}

impl Args {
    pub(crate) fn of<R: Request>(arguments: Value) -> Result<Self> {
        Self::new(arguments, &R::params())
    }

    /// Refuses unknown names, since ignoring one would silently drop what the caller meant.
    pub(crate) fn new(arguments: Value, params: &[Param]) -> Result<Self> {
        let mut object = match arguments {
            Value::Object(object) => object,
            Value::Null => Object::new(),
            other => return Err(wrong("The arguments", "a JSON object", &other)),
        };
        object.retain(|_, value| !value.is_null());
        let names = || params.iter().map(|param| param.name);
        if let Some(unknown) = object.keys().find(|key| !names().any(|name| name == *key)) {
            let known = match params {
                [] => "There are none".to_owned(),
                _ => format!("The arguments are: {}", names().collect::<Vec<_>>().join(", ")),
            };
            let hint = did_you_mean(unknown, names());
            return Err(Error::invalid(format!(
                "Unknown argument {}.{hint} {known}.",
                quoted(unknown)
            )));
        }
        Ok(Self { given: object, params: params.to_vec() })
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.given
            .swap_remove(name)
            .filter(|value| value.as_str().is_none_or(|s| !s.trim().is_empty()))
    }

    /// For filters on what is to be deleted: one that a script left empty must not select more than
    /// was meant.
    pub(crate) fn refuse_blanks(&self, filters: &[Param]) -> Result<()> {
        fn is_blank(value: &Value) -> bool {
            match value {
                Value::String(text) => {
                    text.chars().all(|c| c.is_whitespace() || ",[]{}\"".contains(c))
                }
                Value::Array(items) => items.iter().all(is_blank),
                Value::Object(object) => object.is_empty(),
                other => other.is_null(),
            }
        }
        match filters.iter().find(|param| self.given.get(param.name).is_some_and(is_blank)) {
            Some(Param { name, .. }) => {
                Err(Error::invalid(format!("{name} is empty. Give it a value, or leave it out.")))
            }
            None => Ok(()),
        }
    }

    /// Text exactly as it was sent.
    pub(crate) fn text(&mut self, name: &str, limit: usize, fix: &str) -> Result<Option<String>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let text = into_text(value).map_err(|value| wrong(name, "a string", &value))?;
        limits::check_size(name, text.len(), limit, fix)?;
        Ok(Some(text))
    }

    /// A short, trimmed text on one line.
    pub(crate) fn name(&mut self, name: &str) -> Result<Option<String>> {
        self.take(name).map(|value| into_name(name, value)).transpose()
    }

    pub(crate) fn required_name(&mut self, name: &str, fix: &str) -> Result<String> {
        self.name(name)?.ok_or_else(|| missing(name, fix))
    }

    pub(crate) fn path(&mut self, name: &str) -> Result<Option<String>> {
        self.take(name).map(|value| into_line(name, value, limits::PATH_BYTES)).transpose()
    }

    /// Names, without blanks or repeats.
    pub(crate) fn names(&mut self, name: &str) -> Result<Option<Vec<String>>> {
        self.names_up_to(name, limits::TAGS)
    }

    pub(crate) fn names_up_to(&mut self, name: &str, most: usize) -> Result<Option<Vec<String>>> {
        let items = match self.take(name) {
            None => return Ok(None),
            Some(Value::Array(items)) => items,
            Some(Value::String(text)) => serde_json::from_str(&text)
                .unwrap_or_else(|_| text.split(',').map(Value::from).collect()),
            Some(other) => return Err(wrong(name, "a list of strings", &other)),
        };
        let (count, mut names, mut seen) = (items.len(), Vec::new(), HashSet::new());
        for item in items.into_iter().filter(|item| !item.is_null()) {
            let item = into_name(&format!("Each of {name}"), item)?;
            if !item.is_empty() && seen.insert(item.to_lowercase()) {
                names.push(item);
            }
            if names.len() > most {
                return Err(Error::invalid(format!(
                    "{name} has {count} entries; the limit is {most}. Send fewer."
                )));
            }
        }
        Ok(Some(names))
    }

    pub(crate) fn batch(&mut self, name: &str, fix: &str) -> Result<Vec<Value>> {
        match self.take(name) {
            Some(Value::Array(items)) if items.len() <= limits::BATCH => Ok(items),
            Some(Value::Array(items)) => Err(Error::too_large(format!(
                "The batch has {} {name}; the limit is {}. Send it in several batches.",
                items.len(),
                limits::BATCH
            ))),
            Some(other) => Err(wrong(name, "a list of objects", &other)),
            None => Err(missing(name, fix)),
        }
    }

    pub(crate) fn id(&mut self) -> Result<MemoryId> {
        self.required_name("id", "Pass an id from a recall result.")?.parse()
    }

    pub(crate) fn ids(&mut self, name: &str, most: usize) -> Result<Option<Vec<MemoryId>>> {
        let named = |error: Error| Error::invalid(format!("In {name}: {error}"));
        let parse = |ids: Vec<String>| ids.iter().map(|id| id.parse().map_err(named)).collect();
        self.names_up_to(name, most)?.map(parse).transpose()
    }

    pub(crate) fn choice<T: Choice>(&mut self, name: &str) -> Result<Option<T>> {
        self.name(name)?.map(|given| into_choice(name, &given)).transpose()
    }

    pub(crate) fn choices<T: Choice>(&mut self, name: &str) -> Result<Option<Vec<T>>> {
        let parse =
            |names: Vec<String>| names.iter().map(|given| into_choice(name, given)).collect();
        self.names(name)?.map(parse).transpose()
    }

    pub(crate) fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.maybe_flag(name)?.unwrap_or_default())
    }

    pub(crate) fn maybe_flag(&mut self, name: &str) -> Result<Option<bool>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        match into_text(value.clone()).unwrap_or_default().trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(Some(true)),
            "false" | "no" | "0" => Ok(Some(false)),
            _ => Err(wrong(name, "true or false", &value)),
        }
    }

    pub(crate) fn share(&mut self, name: &str) -> Result<Option<f64>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let number = as_number(&value).filter(|number| (0.0..=1.0).contains(number));
        number.map(Some).ok_or_else(|| wrong(name, "a number from 0 to 1", &value))
    }

    /// Within the bounds that its parameter declares.
    pub(crate) fn count(&mut self, name: &str) -> Result<Option<usize>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let (least, most) = match self.params.iter().find(|param| param.name == name) {
            Some(&Param { shape: Shape::Count(least, most), .. }) => (least, most),
            _ => (0, usize::MAX),
        };
        as_number(&value)
            .filter(|number| number.fract() == 0.0 && *number >= 0.0)
            .map(|number| number as usize)
            .filter(|count| (least..=most).contains(count))
            .map(Some)
            .ok_or_else(|| wrong(name, &format!("a whole number from {least} to {most}"), &value))
    }

    /// For a [`Param::number`].
    pub(crate) fn number(&mut self, name: &str) -> Result<i64> {
        Ok(self.count(name)?.ok_or_else(|| missing(name, "Pass its id."))? as i64)
    }

    pub(crate) fn time(&mut self, name: &str, edge: Edge) -> Result<Option<Timestamp>> {
        const RULE: &str = "a date like 2026-03-14 or an RFC 3339 time like 2026-03-14T09:30:00Z";
        let Some(value) = self.take(name) else { return Ok(None) };
        let time = value.as_str().and_then(|text| time::parse(text, edge));
        time.map(Some).ok_or_else(|| wrong(name, RULE, &value))
    }

    pub(crate) fn object(&mut self, name: &str) -> Result<Option<Object>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let decoded = value.as_str().and_then(|text| serde_json::from_str(text).ok());
        match decoded.unwrap_or(value) {
            Value::Object(object) => Ok(Some(object)),
            other => Err(wrong(name, r#"a JSON object like {"ticket": "OPS-12"}"#, &other)),
        }
    }
}

pub(crate) fn missing(name: &str, fix: &str) -> Error {
    Error::invalid(format!("{name} is missing or empty. {fix}"))
}

pub(crate) fn wrong(name: &str, rule: &str, value: &Value) -> Error {
    let shown = match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => scalar.to_string(),
    };
    Error::invalid(format!("{name} must be {rule}, not {shown}."))
}

fn into_text(value: Value) -> Result<String, Value> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        other => Err(other),
    }
}

fn into_name(name: &str, value: Value) -> Result<String> {
    into_line(name, value, limits::NAME_BYTES)
}

fn into_line(name: &str, value: Value, limit: usize) -> Result<String> {
    let text = into_text(value).map_err(|value| wrong(name, "a string", &value))?;
    let text = text.trim();
    limits::check_size(name, text.len(), limit, "Shorten it.")?;
    if text.chars().any(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(wrong(name, "one line without control characters", &text.into()));
    }
    Ok(text.to_owned())
}

fn into_choice<T: Choice>(name: &str, given: &str) -> Result<T> {
    T::from_name(given).ok_or_else(|| {
        Error::invalid(format!(
            "{name} must be one of {}, not {}.{}",
            T::NAMES.join(", "),
            quoted(given),
            did_you_mean(given, T::NAMES.iter().copied())
        ))
    })
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}
