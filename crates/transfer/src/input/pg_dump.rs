//! The `COPY` blocks of a PostgreSQL text dump. No statement in it is run.

use serde_json::Value;

use super::rows::{Row, Tables};
use crate::error::Result;

/// Reads the table and the columns from a `COPY` line.
fn header(line: &str) -> Option<(&str, Vec<&str>)> {
    let (table, columns) =
        line.trim_end().strip_prefix("COPY ")?.strip_suffix(") FROM stdin;")?.split_once(" (")?;
    let columns = columns.split(", ").map(|column| column.trim_matches('"'));
    Some((table.rsplit('.').next()?.trim_matches('"'), columns.collect()))
}

pub(crate) fn is_one(text: &str) -> bool {
    text.split('\n').any(|line| header(line).is_some())
}

pub(crate) fn tables(text: &str) -> Result<Tables> {
    let (mut tables, mut lines) = (Tables::default(), (1..).zip(text.split('\n')));
    while let Some((start, (table, columns))) =
        lines.find_map(|(number, line)| Some((number, header(line)?)))
    {
        let rows = tables.0.entry(table.to_owned()).or_default();
        loop {
            let (number, line) = lines.next().ok_or_else(|| {
                format!("it is cut short in the table that starts on line {start}")
            })?;
            if line.trim_end() == "\\." {
                break;
            }
            let fields: Vec<_> = line.split('\t').map(field).collect();
            let (found, wanted) = (fields.len(), columns.len());
            if found == wanted {
                let names = columns.iter().map(|column| (*column).to_owned());
                rows.push(Row(names.zip(fields).collect()));
            } else if !line.trim().is_empty() {
                return Err(format!(
                    "line {number} has {found} fields for {wanted} columns, so it was cut short or altered"
                ));
            }
        }
    }
    Ok(tables)
}

fn field(raw: &str) -> Value {
    if raw == "\\N" {
        return Value::Null;
    }
    let mut chars = raw.chars();
    let unescaped = std::iter::from_fn(|| {
        Some(match chars.next()? {
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'b' => '\u{8}',
                'f' => '\u{C}',
                'v' => '\u{B}',
                itself => itself,
            },
            plain => plain,
        })
    });
    unescaped.collect::<String>().into()
}
