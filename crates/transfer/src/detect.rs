//! Tells what a file or a folder is, and hands it to its reader.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use lorekeep_types::path::normal;
use serde_json::Value;
use walkdir::WalkDir;

use crate::batch::ImportBatch;
use crate::error::Result;
use crate::importers::{IMPORTERS, Importer, Reader, markdown, plain};
use crate::input::lines::Lines;
use crate::input::rows::{Row, Tables, json_lines};
use crate::input::{decode, delimited, pg_dump, sqlite};
use crate::options::{Here, Role};
use crate::private::has_private;

/// A file is read into memory, so this limits its size once it is unpacked.
const MAX_FILE_BYTES: u64 = 2 << 30;
pub(crate) const PROSE: [&str; 5] = ["md", "markdown", "mdc", "txt", "text"];
const DATA: [&str; 5] = ["json", "jsonl", "ndjson", "csv", "tsv"];
const UNKNOWN: &str = "it is in no format that can be imported";
const PACKED: [(&[u8], &str); 3] = [
    (b"PK\x03\x04", "it is a zip archive or a workbook. Unpack it, or save it as CSV"),
    (b"\x28\xb5\x2f\xfd", "it is packed with zstd. Unpack it first"),
    (
        b"PGDMP",
        "it is a dump in PostgreSQL's own format. Turn it into text with `pg_restore -f dump.sql`",
    ),
];

/// Whether it is in our own format, which is read as a stream by [`crate::ExportReader`].
pub fn is_export(path: &Path) -> bool {
    File::open(path).is_ok_and(starts_an_export)
}

pub fn starts_an_export(input: impl Read) -> bool {
    let first = Lines::new(input).next().ok().flatten();
    first.is_some_and(|line| line.contains("\"lorekeep-export\"") && line.starts_with('{'))
}

/// In a folder, a file that cannot be read is only reported.
pub fn read(path: &Path, batch: &mut ImportBatch) -> Result<()> {
    let path = &std::path::absolute(path).map_err(|error| error.to_string())?;
    batch.is_from_disk = true;
    if !path.is_dir() {
        return read_file(path, batch);
    }
    for importer in IMPORTERS {
        if let Importer::Folder(find, read) = importer
            && let Some(data) = find(path)
        {
            return read(&data, batch, read_file);
        }
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    };
    let is_prose_or_data =
        |file: &Path| [PROSE, DATA].as_flattened().contains(&extension(file).as_str());
    let (mut others, mut working_files, mut read) = (0, 0, 0);
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if batch.claude_code.is_a_working_file(entry.path()) => working_files += 1,
            Ok(entry) if entry.file_type().is_file() && is_prose_or_data(entry.path()) => {
                let file = entry.path();
                let name = file.strip_prefix(path).unwrap_or(file).display().to_string();
                batch.file = Some(name.clone());
                match read_file(file, batch) {
                    Ok(()) => read += 1,
                    Err(why) => batch.unreadable.push(format!("{name}: {why}")),
                }
            }
            Ok(_) => others += 1,
            Err(error) => batch.unreadable.push(error.to_string()),
        }
    }
    let skipped = [
        ("Links, and files of other types,", others),
        ("Claude Code's tool results and other working files", working_files),
    ];
    for (what, count) in skipped.into_iter().filter(|(_, count)| *count > 0) {
        batch.notes.push(format!("{what} were passed over: {count}."));
    }
    let cause = batch.unreadable.first().map(|first| format!(" ({first})")).unwrap_or_default();
    if read > 0 { Ok(()) } else { Err(format!("no file in it can be imported{cause}")) }
}

/// Reads one file that was found for `init`, which has no role if it is a transcript. If it cannot be read,
/// that is only reported.
pub fn read_found(file: &Path, role: Option<Role>, batch: &mut ImportBatch) {
    let below = batch.options.here.as_ref().and_then(|here| file.strip_prefix(&here.root).ok());
    let name = below.unwrap_or(file).display().to_string();
    (batch.is_from_disk, batch.role, batch.file) = (true, role, Some(name.clone()));
    if let Err(why) = read_file(file, batch) {
        batch.unreadable.push(format!("{name}: {why}"));
    }
}

/// Returns the extension in lower case, ignoring any `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map(|(_, end)| end.to_owned()).unwrap_or_default()
}

fn read_file(path: &Path, batch: &mut ImportBatch) -> Result<()> {
    if is_export(path) {
        return Err("it is a Lorekeep export. Import it by itself".into());
    }
    let below = |here: &Here| {
        Some(normal(&fs::canonicalize(path).ok()?.strip_prefix(&here.root).ok()?.to_string_lossy()))
    };
    batch.path_here = batch.options.here.as_ref().and_then(below);
    read_bytes(&fs::read(path).map_err(|error| error.to_string())?, path, batch)
}

/// `path` only names the bytes. By itself, this reads no file.
pub fn read_bytes(packed: &[u8], path: &Path, batch: &mut ImportBatch) -> Result<()> {
    batch.start_file();
    let mut bytes = Vec::new();
    let unpacked = decode::unpacked(packed).take(MAX_FILE_BYTES).read_to_end(&mut bytes);
    let length = unpacked.map_err(|error| format!("it cannot be unpacked ({error})"))?;
    if length as u64 == MAX_FILE_BYTES {
        return Err("it is over 2 GiB. Split it".into());
    }
    if let Some((_, advice)) = PACKED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err((*advice).to_owned());
    }
    if bytes.starts_with(sqlite::MAGIC) {
        return read_tables(sqlite::tables(&bytes, batch.is_from_disk.then_some(path))?, batch);
    }
    let (text, extension) = (decode::text(&bytes)?, extension(path));
    if has_private(&text) {
        let file = batch.file.as_deref().unwrap_or("The file");
        batch.notes.push(format!("{file} has text that is marked <private>, which is left out."));
    }
    let is_prose = batch.role.is_some() || PROSE.contains(&extension.as_str());
    match text.trim_start().chars().next() {
        // A vault has many notes that are only a name.
        None if is_prose && batch.file.is_some() => Ok(()),
        None => Err("it is empty".into()),
        _ if is_prose => markdown::read(&text, path, batch),
        Some('{' | '[') if !matches!(extension.as_str(), "csv" | "tsv") => read_json(&text, batch),
        _ if pg_dump::is_one(&text) => read_tables(pg_dump::tables(&text)?, batch),
        _ if extension == "sql" => {
            Err("it has no COPY block. Dump the database with a plain pg_dump, without --inserts"
                .into())
        }
        _ => match delimited::rows(&text, &plain::CONTENT) {
            Some(rows) => read_rows(rows?, batch),
            None if extension.is_empty() => markdown::read(&text, path, batch),
            None if matches!(extension.as_str(), "csv" | "tsv") => Err(plain::no_content()),
            None => Err(UNKNOWN.into()),
        },
    }
}

fn read_json(text: &str, batch: &mut ImportBatch) -> Result<()> {
    let numbered = |items: Vec<Value>| (1..).zip(items.into_iter().map(Row::from)).collect();
    let first = json_lines(text).next().and_then(|(_, row)| row.ok());
    for importer in IMPORTERS {
        if let Importer::JsonLines(recognises, read) = importer
            && first.as_ref().is_some_and(|first| recognises(first, text))
        {
            return read(text, batch);
        }
    }
    match (first, serde_json::from_str(text)) {
        (_, Ok(Value::Array(items))) => read_rows(numbered(items), batch),
        (_, Ok(Value::Object(object))) => {
            let tables = Tables::of_json(object.clone());
            if reader_of(&tables).is_some() {
                return read_tables(tables, batch);
            }
            // The rows may be a list under one name, as in {"memories": […]}.
            let lists = object.values().filter_map(Value::as_array);
            let lists: Vec<_> =
                lists.filter(|items| items.first().is_some_and(Value::is_object)).collect();
            let has_text = |name: &&str| object.get(*name).is_some_and(Value::is_string);
            let rows = match lists[..] {
                [list] if !plain::CONTENT.iter().any(has_text) => list.clone(),
                _ => vec![object.into()],
            };
            read_rows(numbered(rows), batch)
        }
        (None, Err(error)) => Err(format!("it is not JSON: {error}")),
        _ => {
            let lines = json_lines(text)
                .map(|(line, row)| Ok((line, row.map_err(|why| format!("line {line}: {why}"))?)));
            read_rows(lines.collect::<Result<_>>()?, batch)
        }
    }
}

/// Each row comes with the number of its line, or its place in a list.
fn read_rows(rows: Vec<(usize, Row)>, batch: &mut ImportBatch) -> Result<()> {
    let (_, first) = rows.first().ok_or("it has no rows")?;
    for importer in IMPORTERS {
        if let Importer::Rows(recognises, read) = importer
            && recognises(first)
        {
            return read(rows.into_iter().map(|(_, row)| row).collect(), batch);
        }
    }
    plain::read(rows, batch)
}

fn reader_of(tables: &Tables) -> Option<Reader<Tables>> {
    IMPORTERS.iter().find_map(|importer| match importer {
        Importer::Tables(names, read) if names.iter().all(|name| tables.has(name)) => Some(*read),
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
