//! Small pieces of YAML, as JSON.

use serde_json::Value;
use yaml_rust2::scanner::{Scanner, Token, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

const MAX_BYTES: usize = 256 << 10;
/// Aliases can make a small block stand for a huge one.
const MAX_ALIASES: usize = 8;

pub(super) fn parse(text: &str) -> Option<Value> {
    let aliases =
        Scanner::new(text.chars()).filter(|token| matches!(token, Token(_, TokenType::Alias(_))));
    let is_plain = text.len() < MAX_BYTES && aliases.count() <= MAX_ALIASES;
    json(&YamlLoader::load_from_str(Some(text).filter(|_| is_plain)?).ok()?.pop()?)
}

/// Reads `['a', 'b']` and `[a, b]`.
pub(super) fn list(text: &str) -> Option<Vec<String>> {
    let list = parse(Some(text.trim()).filter(|text| text.starts_with('['))?)?;
    let item = |item: &Value| match item {
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    };
    list.as_array()?.iter().map(item).collect()
}

/// Returns `None` if a key is a collection, which is how YAML reads a template's `{{date}}`.
fn json(yaml: &Yaml) -> Option<Value> {
    let key = |name: &Yaml| match json(name)? {
        Value::String(name) => Some(name),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    };
    match yaml {
        Yaml::String(text) => Some(text.as_str().into()),
        Yaml::Integer(number) => Some((*number).into()),
        Yaml::Real(_) => Some(yaml.as_f64().into()),
        Yaml::Boolean(flag) => Some((*flag).into()),
        Yaml::Array(items) => items.iter().map(json).collect(),
        Yaml::Hash(fields) => {
            fields.iter().map(|(name, value)| key(name).zip(json(value))).collect()
        }
        _ => Some(Value::Null),
    }
}
