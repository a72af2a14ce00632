//! CSV as spreadsheets and trackers save it: with any delimiter, a title above the header, blank rows, and
//! columns that repeat.

use csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;
use serde_json::Value;

use super::rows::{NumberedRow, Row};
use crate::error::Result;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among this many rows.
const TOP_ROWS: usize = 12;

/// `Created At` is `created_at`.
pub(crate) fn column_name(heading: &str) -> String {
    heading.trim().to_lowercase().replace([' ', '-'], "_")
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    let is_a_rule = move |record: &StringRecord| {
        delimiter == b'|' && record.as_slice().chars().all(|c| "-: ".contains(c))
    };
    let all = reader.from_reader(text.as_bytes()).into_records().flatten();
    all.filter(move |record| filled(record) > 0 && !is_a_rule(record))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Returns `None` if no header has a column that is wanted.
pub(crate) fn rows(
    text: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<Result<Vec<NumberedRow>>> {
    let headers = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
        let top = records(text, delimiter).take(TOP_ROWS).enumerate();
        let named =
            top.filter(|(_, record)| record.iter().any(|cell| is_wanted(&column_name(cell))));
        // A title may be one of those words too, but stands alone in its row.
        let (index, header) = named.min_by_key(|(_, record)| filled(record) < 2)?;
        Some((filled(&header), delimiter, index, header))
    });
    let (_, delimiter, index, header) = headers.max_by_key(|(filled, ..)| *filled)?;
    Some(below(&header, records(text, delimiter).skip(index + 1), text))
}

fn below(
    header: &StringRecord,
    records: impl Iterator<Item = StringRecord>,
    text: &str,
) -> Result<Vec<NumberedRow>> {
    let name = |(number, heading): (usize, &str)| match column_name(heading) {
        name if name.is_empty() => format!("column_{number}"),
        name => name,
    };
    let columns = (1..).zip(header).map(name).collect_vec();
    let mut rows = Vec::new();
    for record in records.filter(|record| record != header) {
        let (line, byte) =
            record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let rest = text.get(byte..).unwrap_or_default();
        // A record is taken to start where the one before it ended.
        let line = line + rest.len() - rest.trim_start_matches('\n').len();
        // The reader takes the rows that follow such a quote for part of its cell.
        let is_open = |cell: &str| {
            cell.trim().contains('\n')
                && !rest.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
        };
        if record.iter().any(is_open) {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        rows.push((line, row(&columns, &record)));
    }
    Ok(rows)
}

/// The filled cells of a column that repeats become a list.
fn row(columns: &[String], record: &StringRecord) -> Result<Row> {
    if record.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
        return Err("it has more cells than the header. Put quotes round any text that has the delimiter in it".into());
    }
    let mut row = Row::default();
    for (name, cell) in columns.iter().zip(record) {
        match row.0.entry(name).or_insert("".into()) {
            _ if cell.trim().is_empty() => {}
            Value::Array(cells) => cells.push(cell.into()),
            blank if *blank == "" => *blank = cell.into(),
            first => *first = [first.take(), cell.into()].into(),
        }
    }
    Ok(row)
}
