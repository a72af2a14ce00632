//! Small pieces of text for templates, which escape them.

use std::borrow::Borrow;
use std::fmt::Display;

use jiff::Timestamp;
use lorekeep_types::{Text, Zone};
use serde_json::Value;

use crate::markdown;

const HEADLINE_BYTES: usize = 90;

/// Leaves out the values that are empty.
pub(crate) fn href(path: &str, pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

pub(crate) fn link(path: &str, name: impl AsRef<str>, value: impl Display) -> String {
    href(path, &[(name.as_ref(), &value.to_string())])
}

/// Links to the memories that have this among their tags or their entities.
pub(crate) fn having(name: &str, value: impl AsRef<str>) -> String {
    link("/ui/memories", name, listed(&[value.as_ref()]))
}

/// Writes a list as an argument reads it back: with commas between, or else in JSON.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let is_plain = names.iter().all(|name| !name.contains(',') && !name.starts_with('['));
    if is_plain { names.join(", ") } else { Value::from(names).to_string() }
}

pub(crate) fn number(count: impl Display) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}

pub(crate) fn counted(count: impl Display, one: &str, many: &str) -> String {
    let count = number(count);
    format!("{count} {}", if count == "1" { one } else { many })
}

/// `in_progress` as "In progress".
pub(crate) fn spelled(word: impl Display) -> String {
    let word = word.to_string().replace('_', " ");
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

pub(crate) fn headline(text: &Text) -> String {
    let mut lines = text.content.lines().map(|line| line.trim_start_matches(['#', ' ']));
    let mut first = || lines.find(|line| !line.trim().is_empty());
    let first = first()
        .map(|line| markdown::to_text(&line[..line.floor_char_boundary(10 * HEADLINE_BYTES)]));
    let line = text.title.as_deref().or(first.as_deref()).unwrap_or("Untitled");
    let shown = &line[lorekeep_search::text::window(line, 0, HEADLINE_BYTES)];
    format!("{shown}{}", if shown.len() < line.len() { "…" } else { "" })
}

/// A value of JSON as a person would type it.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            listed(&Vec::from_iter(items.iter().map(plain)))
        }
        other => other.to_string(),
    }
}

/// Writes a time in the reader's zone. `format` is as for `strftime`, and its `%Q` is the zone's name.
pub(crate) fn local(time: impl Borrow<Timestamp>, format: &str) -> String {
    let zone = Zone::current();
    zone.local(*time.borrow()).strftime(&format.replace("%Q", zone.name())).to_string()
}

#[test]
fn numbers_are_grouped_by_thousands() {
    let grouped = [0, 999, 1000, 100_000, 1_234_567].map(number);
    assert_eq!(grouped, ["0", "999", "1,000", "100,000", "1,234,567"]);
}

#[test]
fn a_list_with_a_comma_in_a_name_is_json() {
    let lists = [listed(&["a", "b"]), listed(&["a, b"]), listed(&["[1]"])];
    assert_eq!(lists, ["a, b", r#"["a, b"]"#, r#"["[1]"]"#]);
}
