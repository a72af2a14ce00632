//! Tells what a file or a folder is, and hands it to its reader.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::documents::{chats, markdown, plain, transcripts};
use crate::input::rows::{Row, Tables, json_lines};
use crate::input::{self, delimited, pg_dump, sqlite};
use crate::private::has_private;
use crate::products::{self, pamie, persistent_memory, server_memory};
use crate::{Haul, Result};

/// Of a file once it is unpacked, since it is read into memory.
const LARGEST_BYTES: u64 = 2 << 30;
const PROSE: [&str; 5] = ["md", "markdown", "mdc", "txt", "text"];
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
    let first = input::lines::Lines::new(input).next().ok().flatten();
    first.is_some_and(|line| line.contains("\"lorekeep-export\"") && line.starts_with('{'))
}

/// In a folder, a file that cannot be read is only reported.
pub fn read(path: &Path, haul: &mut Haul) -> Result<()> {
    let path = &std::path::absolute(path).map_err(|error| error.to_string())?;
    haul.is_from_disk = true;
    if !path.is_dir() {
        return read_file(path, haul);
    }
    if let Some(data) = persistent_memory::data_folder(path) {
        return persistent_memory::read_folder(&data, haul);
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    };
    let (mut others, mut working_files, mut read) = (0, 0, 0);
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let file = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if haul.layout.is_a_working_file(entry.path()) => {
                working_files += 1;
                continue;
            }
            Ok(entry)
                if entry.file_type().is_file()
                    && [PROSE, DATA].as_flattened().contains(&extension(entry.path()).as_str()) =>
            {
                entry.into_path()
            }
            Ok(_) => {
                others += 1;
                continue;
            }
            Err(error) => {
                haul.unreadable.push(error.to_string());
                continue;
            }
        };
        let name = file.strip_prefix(path).unwrap_or(&file).display().to_string();
        haul.file = Some(name.clone());
        match read_file(&file, haul) {
            Ok(()) => read += 1,
            Err(why) => haul.unreadable.push(format!("{name}: {why}")),
        }
    }
    haul.notes.extend(
        (others > 0)
            .then(|| format!("Links, and files of other types, were passed over: {others}.")),
    );
    haul.notes.extend((working_files > 0).then(|| {
        format!(
            "Claude Code's tool results and other working files were passed over: {working_files}."
        )
    }));
    let cause = haul.unreadable.first().map(|first| format!(" ({first})")).unwrap_or_default();
    if read > 0 { Ok(()) } else { Err(format!("no file in it can be imported{cause}")) }
}

/// In lower case, and without `.gz`.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map(|(_, end)| end.to_owned()).unwrap_or_default()
}

fn read_file(path: &Path, haul: &mut Haul) -> Result<()> {
    if is_export(path) {
        return Err("it is a Lorekeep export. Import it by itself".into());
    }
    read_bytes(&fs::read(path).map_err(|error| error.to_string())?, path, haul)
}

/// `path` only names them: by itself, this reads no file.
pub fn read_bytes(packed: &[u8], path: &Path, haul: &mut Haul) -> Result<()> {
    haul.start_a_file();
    let mut bytes = Vec::new();
    match input::unpacked(packed).take(LARGEST_BYTES).read_to_end(&mut bytes) {
        Ok(length) if length as u64 == LARGEST_BYTES => {
            return Err("it is over 2 GiB. Split it".into());
        }
        Ok(_) => {}
        Err(error) => return Err(format!("it cannot be unpacked ({error})")),
    }
    if let Some((_, advice)) = PACKED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err((*advice).to_owned());
    }
    if bytes.starts_with(sqlite::MAGIC) {
        return products::read(sqlite::tables(&bytes, haul.is_from_disk.then_some(path))?, haul);
    }
    let (text, extension) = (input::text(&bytes)?, extension(path));
    if has_private(&text) {
        let file = haul.file.as_deref().unwrap_or("The file");
        haul.notes.push(format!("{file} has text that is marked <private>, which is left out."));
    }
    let is_prose = PROSE.contains(&extension.as_str());
    match text.trim_start().chars().next() {
        // A vault has many notes that are only a name.
        None if is_prose && haul.file.is_some() => Ok(()),
        None => Err("it is empty".into()),
        _ if is_prose => markdown::read(&text, path, haul),
        Some('{' | '[') if !matches!(extension.as_str(), "csv" | "tsv") => read_json(&text, haul),
        _ if pg_dump::is_one(&text) => products::read(pg_dump::tables(&text)?, haul),
        _ if extension == "sql" => {
            Err("it has no COPY block. Dump the database with a plain pg_dump, without --inserts"
                .into())
        }
        _ => match delimited::rows(&text, &plain::CONTENT) {
            Some(rows) => read_rows(rows?, haul),
            None if extension.is_empty() => markdown::read(&text, path, haul),
            None if matches!(extension.as_str(), "csv" | "tsv") => Err(plain::no_content()),
            None => Err(UNKNOWN.into()),
        },
    }
}

fn read_json(text: &str, haul: &mut Haul) -> Result<()> {
    let numbered = |items: Vec<Value>| (1..).zip(items.into_iter().map(Row::from)).collect();
    let first = json_lines(text).next().and_then(|(_, row)| row.ok());
    match (first, serde_json::from_str(text)) {
        (Some(first), _) if first.is("type", "manifest") => pamie::read_backup(text, haul),
        (Some(_), _) if transcripts::is_one(text) => transcripts::read(text, haul),
        (_, Ok(Value::Array(items))) => read_rows(numbered(items), haul),
        (_, Ok(Value::Object(object))) if products::is_known(&Tables::of_json(object.clone())) => {
            products::read(Tables::of_json(object), haul)
        }
        (_, Ok(Value::Object(object))) => {
            // A list under one name, as in {"memories": […]}.
            let lists: Vec<_> = object
                .values()
                .filter_map(Value::as_array)
                .filter(|items| items.first().is_some_and(Value::is_object))
                .collect();
            let is_a_row =
                plain::CONTENT.iter().any(|name| object.get(*name).is_some_and(Value::is_string));
            read_rows(
                numbered(if lists.len() == 1 && !is_a_row {
                    lists[0].clone()
                } else {
                    vec![object.into()]
                }),
                haul,
            )
        }
        (None, Err(error)) => Err(format!("it is not JSON: {error}")),
        _ => {
            let lines = json_lines(text)
                .map(|(line, row)| Ok((line, row.map_err(|why| format!("line {line}: {why}"))?)));
            read_rows(lines.collect::<Result<_>>()?, haul)
        }
    }
}

/// Each with the number of its line, or its place in a list.
fn read_rows(rows: Vec<(usize, Row)>, haul: &mut Haul) -> Result<()> {
    let (_, first) = rows.first().ok_or("it has no rows")?;
    let unnumbered =
        |rows: Vec<(usize, Row)>| rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>();
    if first.has("mapping") || first.has("chat_messages") {
        chats::read(&unnumbered(rows), haul)
    } else if first.has("entityType") || first.has("relationType") {
        server_memory::read(unnumbered(rows), haul)
    } else if first.has("embedding")
        && first.has("metadata")
        && first.has("id")
        && first.has("source")
    {
        products::read(Tables([("thoughts".to_owned(), unnumbered(rows))].into()), haul)
    } else {
        plain::read(rows, haul)
    }
}
