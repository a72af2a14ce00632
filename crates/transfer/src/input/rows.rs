//! A row of a table, read alike whether it came from JSON, SQLite, a dump or a spreadsheet.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::{Object, quoted};
use serde_json::Value;

use super::{times, yaml};
use crate::error::Result;
use crate::private::{has_private, without_private};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Row(pub(crate) Object);

/// A row comes with the number of its line, or its place in a list.
pub(crate) type NumberedRow = (usize, Result<Row>);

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

    /// Returns the text of the first of these columns that has any.
    pub(crate) fn first_text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.text(name))
    }

    /// Returns those of the columns that are filled.
    pub(crate) fn pick(&self, names: &[&str]) -> Object {
        let filled = names.iter().filter(|name| self.text(name).is_some());
        filled.map(|name| ((*name).to_owned(), self.0[*name].clone())).collect()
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

    /// A list may be JSON, a PostgreSQL array, as Python prints it, or text with commas or semicolons.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        if let Value::Array(items) = self.json(name) {
            return items.iter().filter_map(as_text).collect();
        }
        let text = self.text(name).unwrap_or_default();
        let separated = || text.split([',', ';']).map(|item| item.trim().to_owned()).collect();
        let mut items: Vec<_> =
            postgres_array(&text).or_else(|| yaml::list(&text)).unwrap_or_else(separated);
        items.retain(|item| !item.trim().is_empty());
        items
    }
}

pub(crate) fn as_text(value: &Value) -> Option<String> {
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

    pub(crate) fn has_column(&self, table: &str, column: &str) -> bool {
        self.0.get(table).and_then(|rows| rows.first()).is_some_and(|row| row.has(column))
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
