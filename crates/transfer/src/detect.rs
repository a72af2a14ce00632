//! Tells what a file is, and hands it to its reader.

use std::io::{self, Read};
use std::path::Path;

use lorekeep_types::Object;
use serde_json::Value;

use crate::batch::ImportBatch;
use crate::error::Result;
use crate::export::starts_an_export;
use crate::importers::{IMPORTERS, Importer, Reader, documents, markdown, plain};
use crate::input::file_type::{FileType, extension};
use crate::input::json::{self, json_lines};
use crate::input::lines::Lines;
use crate::input::meter::Meter;
use crate::input::rows::{NumberedRow, Row, Tables};
use crate::input::{decode, delimited, pg_dump, sqlite};

/// This limits a file that is read into memory, once it is unpacked.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// This much of a file tells whether it can be read as a stream.
const HEAD_BYTES: u64 = 8 << 20;
/// A transcript's line can hold a pasted picture.
const MAX_LINE_BYTES: usize = 64 << 20;
/// A model's answer may have this many lines before its fenced table.
const MAX_LINES_BEFORE_FENCE: usize = 4;
const UNKNOWN: &str = "it is in no format that can be imported";
const PACKED: [(&[u8], &str); 2] = [
    (b"PK\x03\x04", "it is a workbook, or another packed document. Save it as CSV, Word or PDF"),
    (
        b"PGDMP",
        "it is a dump in PostgreSQL's own format. Turn it into text with `pg_restore -f dump.sql`",
    ),
];

pub(crate) struct Input<'a> {
    pub(crate) bytes: &'a mut dyn Read,
    pub(crate) path: &'a Path,
    /// This is its size before any gzip or zstd is unpacked.
    pub(crate) size: u64,
    pub(crate) meter: &'a Meter,
    /// It is part of an archive.
    pub(crate) is_an_entry: bool,
}

pub(crate) fn read_input(input: Input<'_>, batch: &mut ImportBatch) -> Result<()> {
    let Input { path, size, .. } = input;
    let (mut rest, mut head) = (input.meter.wrap(decode::unpacked(input.bytes)), Vec::new());
    rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(cannot_be_read)?;
    if FileType::of(path) == FileType::Document || head.starts_with(b"%PDF-") {
        documents::check_size(size)?;
        return documents::read(&whole(head, size, rest)?, path, batch);
    }
    if let Some((_, advice)) = PACKED.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err((*advice).to_owned());
    }
    if head.starts_with(sqlite::MAGIC) {
        if input.is_an_entry {
            return Err("it is a database, which is read only from disk. Unpack it".into());
        }
        let tables =
            sqlite::tables(&whole(head, size, rest)?, batch.file.is_from_disk.then_some(path))?;
        return read_tables(tables, batch);
    }
    if starts_an_export(head.as_slice()) {
        return Err("it is a Lorekeep export. Import it by itself".into());
    }
    let is_prose = batch.file.role.is_some() || FileType::of(path) == FileType::Prose;
    match stream_reader(&head).filter(|_| !is_prose) {
        Some(importer) => read_stream(importer, head.as_slice().chain(rest), batch),
        None => {
            let text = decode::text(&whole(head, size, rest)?, batch.options.encoding)?;
            read_text(&text, path, is_prose, batch)
        }
    }
}

/// Adds the rest of a file to its start.
pub(crate) fn whole(mut bytes: Vec<u8>, size: u64, rest: impl Read) -> Result<Vec<u8>> {
    if size < MAX_FILE_BYTES {
        rest.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(cannot_be_read)?;
    }
    let fits = size.max(bytes.len() as u64) < MAX_FILE_BYTES;
    if fits { Ok(bytes) } else { Err("it is over 2 GiB. Split it".into()) }
}

fn cannot_be_read(error: io::Error) -> String {
    format!("it cannot be read or unpacked ({error})")
}

fn stream_reader(head: &[u8]) -> Option<&'static Importer> {
    let (start, ..) = encoding_rs::UTF_8.decode(head);
    let (first, start) = (json::first_item(&start), start.replace('\r', "\n"));
    IMPORTERS.iter().find(|importer| match importer {
        Importer::Log(recognises, _) => start.trim_start().starts_with('{') && recognises(&start),
        Importer::Items(_, recognises, _) => first.as_ref().is_some_and(recognises),
        _ => false,
    })
}

fn read_stream(importer: &Importer, input: impl Read, batch: &mut ImportBatch) -> Result<()> {
    match importer {
        Importer::Items(what, _, read) => {
            let mut number = 0;
            json::for_each_item(decode::decoded(input), |row| {
                number += 1;
                batch.read_row(format!("{what} {number}"), |batch| read(&row?, batch));
                batch.send_if_full()
            })
        }
        Importer::Log(_, read) => {
            let mut lines = Some(Lines::new(input, MAX_LINE_BYTES));
            let rows = std::iter::from_fn(|| {
                let mut open = lines.take()?;
                let (line, number) = (open.next().transpose()?, open.number as usize);
                lines = line.is_ok().then_some(open);
                Some(match line {
                    Ok(line) => json::rows_of_line(&line).map(|row| (number, row)).collect(),
                    Err(error) => {
                        vec![(number, Err(format!("{}, so no later line was read", error.problem)))]
                    }
                })
            });
            read(&mut rows.flatten(), batch)
        }
        _ => Err(UNKNOWN.into()),
    }
}

fn read_text(text: &str, path: &Path, is_prose: bool, batch: &mut ImportBatch) -> Result<()> {
    batch.remark_on_private(text);
    let (extension, data) = (extension(path), unfenced(text));
    let is_a_table = matches!(extension.as_str(), "csv" | "tsv");
    match data.trim_start().chars().next() {
        _ if text.trim().is_empty() && batch.has_several_files => batch.skip("it is empty"),
        _ if text.trim().is_empty() => Err("it is empty".into()),
        _ if is_prose => markdown::read(text, path, batch),
        Some('{' | '[') if !is_a_table => read_json(data, batch),
        _ if pg_dump::is_one(text) => read_tables(pg_dump::tables(text)?, batch),
        _ if extension == "sql" => {
            Err("it has no COPY block. Dump the database with a plain pg_dump, without --inserts"
                .into())
        }
        _ => {
            let names = plain::text_columns(&batch.options).concat();
            let by_name = delimited::rows(data, |name| names.iter().any(|own| own == name));
            // Without a known column, the rows are read only so that the refusal can list theirs.
            match by_name.or_else(|| is_a_table.then(|| delimited::rows(data, |_| true))?) {
                Some(rows) => read_rows(rows?, batch),
                None if extension.is_empty() => markdown::read(text, path, batch),
                None => Err(UNKNOWN.into()),
            }
        }
    }
}

/// Returns what is inside a Markdown fence round the data, as it is when copied from a chat.
fn unfenced(text: &str) -> &str {
    let inside = || {
        let (before, opened) = text.split_once("```")?;
        let is_data = before.contains(['"', '{', '['])
            || before.trim().lines().count() > MAX_LINES_BEFORE_FENCE;
        let starts_a_line = before.is_empty() || before.ends_with('\n');
        let (_, body) = opened.split_once('\n').filter(|_| starts_a_line && !is_data)?;
        Some(body.rsplit_once("\n```").map_or(body, |(inside, _)| inside))
    };
    inside().unwrap_or(text)
}

fn read_json(text: &str, batch: &mut ImportBatch) -> Result<()> {
    let first = json_lines(text).next().and_then(|(_, row)| row.ok());
    for importer in IMPORTERS {
        if let Importer::JsonLines(recognises, read) = importer
            && first.as_ref().is_some_and(recognises)
        {
            return read(text, batch);
        }
    }
    match (first, json::parse(text)) {
        (_, Ok(Value::Array(items))) => read_rows(numbered(items), batch),
        (_, Ok(Value::Object(object))) => read_object(object, batch),
        (None, Err(error)) => Err(format!("it is not JSON: {error}")),
        _ => read_rows(json_lines(text).collect(), batch),
    }
}

fn read_object(object: Object, batch: &mut ImportBatch) -> Result<()> {
    let tables = Tables::of_json(object.clone());
    if reader_of(&tables).is_some() {
        return read_tables(tables, batch);
    }
    // The rows may be a list under one name, as in {"memories": […]}.
    let object = Row(object);
    let lists = object.0.values().filter_map(Value::as_array);
    let lists: Vec<_> = lists.filter(|items| items.first().is_some_and(Value::is_object)).collect();
    let is_one_row = plain::CONTENT.iter().any(|name| object.verbatim(name).is_some())
        || IMPORTERS.iter().any(
            |importer| matches!(importer, Importer::Items(_, recognises, _) if recognises(&object)),
        );
    match lists[..] {
        [list] if !is_one_row => read_rows(numbered(list.clone()), batch),
        _ => read_rows(vec![(1, Ok(object))], batch),
    }
}

fn numbered(items: Vec<Value>) -> Vec<NumberedRow> {
    (1..).zip(items.into_iter().map(|item| Ok(item.into()))).collect()
}

fn read_rows(rows: Vec<NumberedRow>, batch: &mut ImportBatch) -> Result<()> {
    if rows.is_empty() {
        return if batch.has_several_files {
            batch.skip("it has no rows")
        } else {
            Err("it has no rows".into())
        };
    }
    let first = rows.iter().find_map(|(_, row)| row.as_ref().ok());
    let importer = IMPORTERS.iter().find(|importer| match importer {
        Importer::Rows(recognises, _) | Importer::Items(_, recognises, _) => {
            first.is_some_and(recognises)
        }
        _ => false,
    });
    match importer {
        Some(Importer::Items(what, _, read)) => {
            for (number, row) in rows {
                batch.read_row(format!("{what} {number}"), |batch| read(&row?, batch));
            }
            Ok(())
        }
        Some(Importer::Rows(_, read)) => {
            let mut sound = Vec::new();
            for (number, row) in rows {
                row.map(|row| sound.push(row))
                    .unwrap_or_else(|why| batch.read_row(format!("line {number}"), |_| Err(why)));
            }
            read(sound, batch)
        }
        _ => plain::read(rows, batch),
    }
}

fn reader_of(tables: &Tables) -> Option<Reader<Tables>> {
    IMPORTERS.iter().find_map(|importer| match importer {
        Importer::Tables(names, read) if names.iter().all(|name| tables.has(name)) => Some(*read),
        Importer::Columns(recognises, read) if recognises(tables) => Some(*read),
        _ => None,
    })
}

fn read_tables(tables: Tables, batch: &mut ImportBatch) -> Result<()> {
    if tables.has("lorekeep_format") {
        return Err("it is a Lorekeep database or backup. Use `lorekeep restore`".into());
    }
    let unknown = "its tables are not those of a product that can be imported";
    reader_of(&tables).ok_or(unknown)?(tables, batch)
}
