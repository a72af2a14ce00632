//! The block of YAML fields with which a Markdown file may open.

use serde_json::Value;
use yaml_rust2::scanner::{Scanner, Token, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

use super::delimited::column_name;
use super::rows::Row;

const MAX_BYTES: usize = 256 << 10;
/// Aliases can make a small block stand for a huge one.
const MAX_ALIASES: usize = 8;

/// Returns an opening block between lines of dashes, and the text after it.
pub(crate) fn opening_block(text: &str) -> Option<(&str, &str)> {
    let opened = text.trim_start().strip_prefix("---")?.trim_start_matches(' ');
    let (block, rest) = opened.strip_prefix('\n')?.split_once("\n---")?;
    Some((block, rest.split_once('\n').map_or("", |(_, body)| body)))
}

/// Splits off an opening block of YAML fields. Any other block is text like the rest.
pub(crate) fn front_matter(text: &str) -> Option<(Row, &str)> {
    let (block, body) = opening_block(text)?;
    let aliases =
        Scanner::new(block.chars()).filter(|token| matches!(token, Token(_, TokenType::Alias(_))));
    let is_plain = block.len() < MAX_BYTES && aliases.count() <= MAX_ALIASES;
    let document = YamlLoader::load_from_str(Some(block).filter(|_| is_plain)?).ok()?.pop()?;
    let field = |(name, value): (&Yaml, _)| Some((column_name(name.as_str()?), json(value)));
    let fields = document.as_hash()?.iter().map(field).collect::<Option<_>>()?;
    Some((Row(fields), body))
}

fn json(yaml: &Yaml) -> Value {
    let key = |name: &Yaml| name.as_str().map_or_else(|| json(name).to_string(), str::to_owned);
    match yaml {
        Yaml::String(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Real(_) => yaml.as_f64().into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(json).collect(),
        Yaml::Hash(fields) => fields.iter().map(|(name, value)| (key(name), json(value))).collect(),
        _ => Value::Null,
    }
}
