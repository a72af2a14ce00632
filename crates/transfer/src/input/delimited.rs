//! CSV as spreadsheets save it: with any delimiter, a title above the header, and blank rows.

use csv::{ReaderBuilder, StringRecord};
use lorekeep_types::quoted;

use super::rows::Row;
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
    reader.from_reader(text.as_bytes()).into_records().flatten().filter(|record| filled(record) > 0)
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Returns each row with the number of its line, or `None` if no header has one of `wanted`.
pub(crate) fn rows(text: &str, wanted: &[&str]) -> Option<Result<Vec<(usize, Row)>>> {
    let headers = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
        let top = records(text, delimiter).take(TOP_ROWS).enumerate();
        let named = top.filter(|(_, record)| {
            record.iter().any(|cell| wanted.contains(&column_name(cell).as_str()))
        });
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
) -> Result<Vec<(usize, Row)>> {
    let columns: Vec<_> = header.iter().map(column_name).collect();
    let is_repeated =
        |(index, name): &(usize, &String)| !name.is_empty() && columns[..*index].contains(name);
    if let Some((_, name)) = columns.iter().enumerate().find(is_repeated) {
        return Err(format!("two columns are named {}. Rename one", quoted(name)));
    }
    let (mut rows, mut last) = (Vec::new(), "");
    for record in records.filter(|record| record != header) {
        let (line, byte) =
            record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        last = text.get(byte..).unwrap_or_default();
        // A record is taken to start where the one before it ended.
        let line = line + last.len() - last.trim_start_matches('\n').len();
        let named = |index: usize| columns.get(index).filter(|name| !name.is_empty());
        if record.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "line {line} has more cells than the header. Put quotes round any text that has the delimiter in it"
            ));
        }
        let cells = record.iter().enumerate().map(|(index, cell)| {
            (named(index).cloned().unwrap_or_else(|| format!("column_{}", index + 1)), cell.into())
        });
        rows.push((line, Row(cells.collect())));
    }
    // The reader takes all that follows such a quote for one cell.
    let is_open = last.matches('"').count() % 2 == 1 && last.trim().contains('\n');
    match rows.last().filter(|_| is_open) {
        Some((line, _)) => Err(format!("line {line} opens a quote that is never closed")),
        None => Ok(rows),
    }
}
