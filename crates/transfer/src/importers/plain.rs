//! A plain table, as CSV or JSON: a memory in each row.

use itertools::Itertools;
use lorekeep_types::{limits, quoted};
use serde_json::Value;

use super::columns::{AT, Dates, EXPIRES, take, with_fields};
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::delimited::column_name;
use crate::input::rows::{NumberedRow, Row, as_text};
use crate::input::times::{self, DateOrder};
use crate::options::Options;

/// The text is in the first of these columns that a row has filled.
pub(crate) const CONTENT: [&str; 7] =
    ["content", "text", "memory", "body", "note", "notes", "message"];
/// A tracker has none of those, and a ticket may have only its summary.
const TICKET_CONTENT: [&str; 2] = ["description", "summary"];
/// A row whose text is blank may still say something in one of these.
const OTHER_CONTENT: [&str; 4] = ["description", "summary", "title", "name"];
/// A tracker's names for our columns.
const TICKET_COLUMNS: [(&str, &str); 2] = [("summary", "title"), ("labels", "tags")];
const TICKET_KEY: &str = "issue_key";
const MAX_COLUMNS_SHOWN: usize = 30;
const MAX_COLUMNS_OFFERED: usize = 500;

/// Returns the sets of columns that may hold the text, the likeliest first.
pub(crate) fn text_columns(options: &Options) -> Vec<Vec<String>> {
    match &options.text_column {
        Some(name) => vec![vec![column_name(name)]],
        None => vec![CONTENT.map(str::to_owned).into(), TICKET_CONTENT.map(str::to_owned).into()],
    }
}

pub(crate) fn read(rows: Vec<NumberedRow>, batch: &mut ImportBatch) -> Result<()> {
    let renamed = |row: Row| {
        Row(row.0.into_iter().map(|(name, value)| (column_name(&name), value)).collect())
    };
    let rows = rows.into_iter().map(|(line, row)| (line, row.map(renamed))).collect_vec();
    let sound = || rows.iter().filter_map(|(line, row)| Some((*line, row.as_ref().ok()?)));
    if batch.columns.is_empty() {
        let names = sound().flat_map(|(_, row)| row.0.keys()).unique();
        batch.columns = names.take(MAX_COLUMNS_OFFERED).cloned().collect();
    }
    let is_there =
        |names: &Vec<String>| sound().any(|(_, row)| names.iter().any(|name| row.has(name)));
    let names = match (text_columns(&batch.options).into_iter().find(is_there), sound().next()) {
        (None, Some((_, first))) => return Err(no_text_column(first, &batch.options)),
        (names, _) => names.unwrap_or_default(),
    };
    let names = names.iter().map(String::as_str).collect_vec();
    let dates = Dates { order: date_order(sound(), batch.options.dates)?, has_serials: true };
    batch.found("a table");
    for (line, row) in rows {
        batch.read_row(format!("row {line}"), |batch| add(batch, row?, &names, dates));
        batch.send_if_full()?;
    }
    Ok(())
}

fn no_text_column(first: &Row, options: &Options) -> String {
    let problem = match &options.text_column {
        Some(name) => format!("it has no column {}", quoted(name)),
        None => "no column holds the text".to_owned(),
    };
    let columns = first.0.keys().take(MAX_COLUMNS_SHOWN).map(|name| quoted(name)).join(", ");
    format!("{problem}. Choose one with --text-column, among: {columns}")
}

/// A date that reads two ways refuses the file, since one flag puts all its rows right.
fn date_order<'a>(
    rows: impl Iterator<Item = (usize, &'a Row)> + Clone,
    chosen: Option<DateOrder>,
) -> Result<Option<DateOrder>> {
    let mut dates = rows.flat_map(|(line, row)| {
        [&AT[..], &EXPIRES]
            .into_iter()
            .filter_map(move |names| Some((line, row.first_text(names)?)))
    });
    let order = chosen.or_else(|| times::order_of(dates.clone().map(|(_, text)| text)));
    let is_ambiguous = |(_, text): &(usize, String)| {
        order.is_none() && times::parse(text, None).is_err_and(|why| why == times::AMBIGUOUS)
    };
    match dates.find(is_ambiguous) {
        Some((line, text)) => Err(format!("row {line}: {} {}", quoted(&text), times::AMBIGUOUS)),
        None => Ok(order),
    }
}

fn add(batch: &mut ImportBatch, mut row: Row, text_columns: &[&str], dates: Dates) -> Result<()> {
    let has_a_key = text_columns == CONTENT && row.has(TICKET_KEY) && row.has(TICKET_CONTENT[0]);
    let is_a_ticket = text_columns != CONTENT || has_a_key;
    let content = take(&mut row, if has_a_key { &TICKET_CONTENT } else { text_columns })
        .or_else(|| take(&mut row, &OTHER_CONTENT));
    let Some(content) = content else { return batch.skip("it has no text") };
    for (theirs, ours) in TICKET_COLUMNS {
        if is_a_ticket
            && !row.has(ours)
            && let Some(value) = row.0.shift_remove(theirs)
        {
            row.0.insert(ours.to_owned(), value);
        }
    }
    let (key, is_deleted) = (row.text(TICKET_KEY), row.is("state", "deleted"));
    let columns = row.0.keys().cloned().collect_vec();
    let draft = Draft { home: batch.home_of_file(), ..batch.draft(content) };
    let mut draft = with_fields(batch, draft, row, dates);
    draft.hints.origin = key.map(|key| batch.origin(&format!("{TICKET_KEY} {key}")));
    draft.hints.keywords =
        keywords_of(columns.iter().filter_map(|name| draft.memory.text.metadata.get(name)));
    draft.memory.deleted_at = is_deleted.then_some(batch.options.now);
    batch.add_in_parts(draft)
}

/// Metadata can only be filtered by, so the other columns are searched as keywords. The short ones go first.
fn keywords_of<'a>(cells: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let values =
        cells.flat_map(|cell| cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice));
    let texts = values.filter(|value| value.is_string() || value.is_u64()).filter_map(as_text);
    let texts = texts
        .filter(|text| times::parse(text, Some(DateOrder::DayFirst)).is_err())
        .sorted_by_key(String::len);
    let mut keywords = Vec::<String>::new();
    for text in texts {
        let words = text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| (1..=limits::NAME_BYTES).contains(&word.len()));
        let pieces = words.map(str::to_owned).coalesce(|piece, word| {
            if piece.len() + word.len() < limits::NAME_BYTES {
                Ok(piece + " " + &word)
            } else {
                Err((piece, word))
            }
        });
        keywords.extend(pieces);
    }
    keywords.into_iter().unique().take(limits::TAGS).collect()
}
