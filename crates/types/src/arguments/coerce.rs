//! Reads one value as agents really send it: a number in a string, a list as JSON text or with
//! commas, a choice in any case. Each function takes the argument's name, for its refusal.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::Value;

use super::rules::Rules;
use super::time;
use crate::{Error, Object, Result, did_you_mean, limits, quoted};

pub(crate) fn missing(name: &str, fix: &str) -> Error {
    Error::invalid(format!("{name} is missing or empty. {fix}"))
}

/// Refuses the request with `message` unless the rule holds.
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(message)) }
}

pub(super) fn wrong(name: &str, rule: &str, value: &Value) -> Error {
    let shown = match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => scalar.to_string(),
    };
    Error::invalid(format!("{name} must be {rule}, not {shown}."))
}

pub(super) fn is_empty_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

pub(super) fn text(name: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        other => Err(wrong(name, "a string", &other)),
    }
}

pub(super) fn line(name: &str, value: Value, max_bytes: usize) -> Result<String> {
    let text = text(name, value)?;
    let text = text.trim();
    limits::check_size(name, text.len(), max_bytes, "Shorten it.")?;
    if text.chars().any(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(wrong(name, "one line without control characters", &text.into()));
    }
    Ok(text.to_owned())
}

/// `Depends on` and `depends-on` are both `depends_on`.
pub fn as_word(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c == '-');
    let word = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
    if word.is_empty() { text.to_owned() } else { word.to_lowercase() }
}

/// Blanks and repeats are dropped.
pub(super) fn names(name: &str, value: Value, rules: Rules) -> Result<Vec<String>> {
    let Rules { max_items, max_bytes, has_sentences, .. } = rules;
    let split = |text: &str| match has_sentences {
        true => text.lines().flat_map(|line| line.split(" | ")).map(Value::from).collect(),
        false => text.split(',').map(Value::from).collect(),
    };
    let items = match value {
        Value::Array(items) => items,
        Value::String(text) => serde_json::from_str(&text).unwrap_or_else(|_| split(&text)),
        other => return Err(wrong(name, "a list of strings", &other)),
    };
    let (count, mut names, mut seen) = (items.len(), Vec::new(), HashSet::new());
    for item in items.into_iter().filter(|item| !item.is_null()) {
        let item = line(&format!("Each of {name}"), item, max_bytes)?;
        if !item.is_empty() && seen.insert(item.to_lowercase()) {
            names.push(item);
        }
        if names.len() > max_items {
            return Err(Error::invalid(format!(
                "{name} has {count} entries; the limit is {max_items}. Send fewer."
            )));
        }
    }
    Ok(names)
}

pub(super) fn choice<'a>(name: &str, given: &str, names: &[&'a str]) -> Result<&'a str> {
    names.iter().copied().find(|known| known.eq_ignore_ascii_case(given)).ok_or_else(|| {
        let hint = did_you_mean(given, names.iter().copied());
        let (names, given) = (names.join(", "), quoted(given));
        Error::invalid(format!("{name} must be one of {names}, not {given}.{hint}"))
    })
}

pub(super) fn flag(name: &str, value: &Value) -> Result<bool> {
    match text(name, value.clone()).unwrap_or_default().trim().to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err(wrong(name, "true or false", value)),
    }
}

pub(super) fn share(name: &str, value: &Value) -> Result<f64> {
    let share = number(value).filter(|number| (0.0..=1.0).contains(number));
    share.ok_or_else(|| wrong(name, "a number from 0 to 1", value))
}

pub(super) fn count(name: &str, value: &Value, min: usize, max: usize) -> Result<usize> {
    number(value)
        .filter(|number| number.fract() == 0.0 && *number >= 0.0)
        .map(|number| number as usize)
        .filter(|count| (min..=max).contains(count))
        .ok_or_else(|| wrong(name, &format!("a whole number from {min} to {max}"), value))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

pub(super) fn time(name: &str, value: &Value, is_end: bool) -> Result<Timestamp> {
    const RULE: &str = "a date like 2026-03-14 or an RFC 3339 time like 2026-03-14T09:30:00Z";
    let time = value.as_str().and_then(|text| time::parse(text, is_end));
    time.ok_or_else(|| wrong(name, RULE, value))
}

pub(super) fn object(name: &str, value: Value) -> Result<Object> {
    let decoded = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    match decoded.unwrap_or(value) {
        Value::Object(object) => Ok(object),
        other => Err(wrong(name, r#"a JSON object like {"ticket": "OPS-12"}"#, &other)),
    }
}
