//! Another product's SQLite file. A copy is read, so that nothing appears or changes beside it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value;

use super::rows::{Row, Tables};
use crate::error::Result;

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";

/// `file` is where the bytes are from: its latest rows may be only in the log beside it.
pub(crate) fn tables(bytes: &[u8], file: Option<&Path>) -> Result<Tables> {
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("copy"), bytes)?;
        let log = file
            .map(|file| PathBuf::from(OsString::from_iter([file.as_os_str(), "-wal".as_ref()])));
        if let Some(log) = log.filter(|log| log.is_file()) {
            fs::write(folder.path().join("copy-wal"), fs::read(log)?)?;
        }
        Ok(all(&Connection::open(folder.path().join("copy"))?)?)
    };
    read().map_err(|error| format!("the database cannot be read ({error})"))
}

fn all(database: &Connection) -> rusqlite::Result<Tables> {
    database.execute_batch("PRAGMA trusted_schema = OFF")?;
    // Virtual tables need their extensions, so they and their backing tables are left out.
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB '*_fts*' AND name NOT GLOB '*vec*'";
    let mut tables = Tables::default();
    for name in database.prepare(sql)?.query_map([], |row| row.get::<_, String>(0))? {
        let name = name?;
        let mut select =
            database.prepare(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\"")))?;
        let columns: Vec<_> = select.column_names().map(str::to_owned).collect();
        let rows = select.query_map([], |row| {
            let field = |(index, column): (usize, &String)| {
                Ok((column.clone(), value(row.get_ref(index)?)))
            };
            columns.iter().enumerate().map(field).collect::<rusqlite::Result<_>>().map(Row)
        })?;
        tables.0.insert(name, rows.collect::<rusqlite::Result<_>>()?);
    }
    Ok(tables)
}

fn value(stored: ValueRef<'_>) -> Value {
    match stored {
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
