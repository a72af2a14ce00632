//! A row of a table, read alike whether it came from JSON, SQLite, a dump or a spreadsheet.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::{Object, quoted};
use serde_json::Value;

use super::times;
use crate::error::Result;
use crate::private::{has_private, without_private};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Row(pub(crate) Object);

impl From<Value> for Row {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(fields) => Self(fields),
            _ => Self::default(),
        }
    }
}

impl Row {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Leaves out what was marked private, and returns `None` if the rest is blank.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        as_text(self.0.get(name)?)
    }

    /// Keeps private spans, since one may go on into the next part of a message.
    pub(crate) fn verbatim(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub(crate) fn has_private(&self, name: &str) -> bool {
        self.verbatim(name).is_some_and(has_private)
    }

    pub(crate) fn require(&self, name: &str) -> Result<String> {
        self.text(name).ok_or_else(|| format!("it has no {name}"))
    }

    pub(crate) fn is(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_some_and(|own| own == value)
    }

    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.text(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        let word = self.text(name).unwrap_or_default();
        matches!(word.trim().to_lowercase().as_str(), "true" | "t" | "1" | "yes")
    }

    pub(crate) fn time(&self, name: &str) -> Result<Option<Timestamp>> {
        let read = |text: String| {
            times::parse(&text, None).map_err(|why| format!("{name} {} {why}", quoted(&text)))
        };
        self.text(name).map(read).transpose()
    }

    /// A string that holds JSON is parsed too.
    pub(crate) fn json(&self, name: &str) -> Value {
        match self.0.get(name) {
            Some(Value::String(text)) => {
                serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
            }
            other => other.cloned().unwrap_or_default(),
        }
    }

    pub(crate) fn inner(&self, name: &str) -> Self {
        self.json(name).into()
    }

    pub(crate) fn rows(&self, name: &str) -> Vec<Self> {
        match self.json(name) {
            Value::Array(items) => items.into_iter().map(Self::from).collect(),
            _ => Vec::new(),
        }
    }

    /// A list may be JSON, a PostgreSQL array, or text with commas or semicolons.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        if let Value::Array(items) = self.json(name) {
            return items.iter().filter_map(as_text).collect();
        }
        let text = self.text(name).unwrap_or_default();
        let separated = || text.split([',', ';']).map(|item| item.trim().to_owned()).collect();
        let mut items: Vec<_> = postgres_array(&text).unwrap_or_else(separated);
        items.retain(|item| !item.trim().is_empty());
        items
    }
}

fn as_text(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => without_private(text).into_owned(),
        other => without_private(&other.to_string()).into_owned(),
    };
    Some(text).filter(|text| !text.trim().is_empty())
}

#[derive(Debug, Default)]
pub(crate) struct Tables(pub(crate) BTreeMap<String, Vec<Row>>);

impl Tables {
    /// Each list in a JSON object is a table, also at any depth.
    pub(crate) fn of_json(object: Object) -> Self {
        let mut tables = Self::default();
        for (name, value) in object {
            match value {
                Value::Array(items) => {
                    _ = tables.0.insert(name, items.into_iter().map(Row::from).collect())
                }
                Value::Object(inner) => tables.0.extend(Self::of_json(inner).0),
                _ => {}
            }
        }
        tables
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn add(&mut self, name: &str, row: Row) {
        self.0.entry(name.to_owned()).or_default().push(row);
    }

    /// Takes out a table that may have any of these names.
    pub(crate) fn take(&mut self, names: &[&str]) -> Vec<Row> {
        names.iter().filter_map(|name| self.0.remove(*name)).flatten().collect()
    }
}

/// The rows that have each value of a column.
pub(crate) fn grouped(rows: Vec<Row>, column: &str) -> HashMap<String, Vec<Row>> {
    rows.into_iter().into_group_map_by(|row| row.text(column).unwrap_or_default())
}

/// Each row comes with the number of its line.
pub(crate) fn json_lines(text: &str) -> impl Iterator<Item = (usize, Result<Row>)> {
    let read = |line: &str| match serde_json::from_str(line) {
        Ok(Value::Object(fields)) => Ok(Row(fields)),
        _ => Err("it is not a JSON object".to_owned()),
    };
    let lines = (1..).zip(text.split('\n')).filter(|(_, line)| !line.trim().is_empty());
    lines.map(move |(number, line)| (number, read(line)))
}

/// Reads `{a,"b c"}`, and leaves out nulls.
fn postgres_array(text: &str) -> Option<Vec<String>> {
    let mut chars = text.trim().strip_prefix('{')?.strip_suffix('}')?.chars().chain([',']);
    let (mut items, mut item, mut is_quoted, mut was_quoted) =
        (Vec::new(), String::new(), false, false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => item.push(chars.next()?),
            '"' => (is_quoted, was_quoted) = (!is_quoted, true),
            ',' if !is_quoted => {
                let is_null = !std::mem::take(&mut was_quoted) && item == "NULL";
                items.extend(Some(std::mem::take(&mut item)).filter(|_| !is_null));
            }
            _ => item.push(c),
        }
    }
    (!is_quoted).then_some(items)
}
