//! Opens connections, keeps idle ones for reading, and converts the driver's values and errors.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, ffi};

use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::sql::{Cells, LOCK_TIMEOUT, Value};

const MAX_IDLE_READERS: usize = 8;

pub(super) fn connect(path: &Path, key: Option<&Key>, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    if let Some(key) = key {
        // The key is raw, so it is not stretched. The page size of an encrypted file cannot be read from it.
        let pragmas = format!(
            "PRAGMA cipher_log_level = NONE; PRAGMA key = \"x'{}'\"; PRAGMA cipher_page_size = 8192",
            key.reveal()
        );
        // The error could quote the statement.
        let unset = |_| StoreError::backend("the key could not be set");
        connection.execute_batch(&pragmas).map_err(unset)?;
    }
    connection.busy_timeout(LOCK_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(96);
    // Otherwise many statements are planned again whenever a parameter changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // Temporary files would put text outside the data folder.
    connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

pub(super) struct Readers {
    path: PathBuf,
    key: Option<Key>,
    idle: Mutex<Vec<Connection>>,
}

impl Readers {
    pub(super) fn new(path: &Path, key: Option<&Key>) -> Self {
        Self { path: path.to_owned(), key: key.cloned(), idle: Mutex::default() }
    }

    pub(super) fn take(&self) -> Result<Connection> {
        if let Some(reader) = self.idle.lock().pop() {
            return Ok(reader);
        }
        let reader = connect(&self.path, self.key.as_ref(), OpenFlags::default())?;
        // A reader also makes checkpoints, which must reach the disk as commits do.
        let pragmas = "PRAGMA query_only = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
        reader.execute_batch(pragmas)?;
        // A recall reads some hundred pages, and many of them twice. The limit is for all connections together.
        reader.execute_batch("PRAGMA cache_size = -8000; PRAGMA soft_heap_limit = 24000000")?;
        Ok(reader)
    }

    pub(super) fn put_back(&self, reader: Connection) {
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_READERS {
            idle.push(reader);
        }
    }
}

impl Cells for rusqlite::Row<'_> {
    fn cell(&self, index: usize) -> Result<Value<'_>> {
        Ok(match self.get_ref(index)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Int(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(text) => {
                Value::Text(str::from_utf8(text).map_err(|_| StoreError::Damaged("a text"))?)
            }
            ValueRef::Blob(bytes) => Value::Blob(bytes),
        })
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match *self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(number),
            Self::Real(number) => ValueRef::Real(number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
            Self::Ints(ids) => return Ok(format!("[{}]", ids.iter().format(",")).into()),
        }))
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        let Some(cause) = error.sqlite_error() else { return Self::backend(error) };
        match (cause.code, cause.extended_code) {
            (ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _) => Self::Busy,
            // A write that goes past a quota is reported as an I/O error.
            (ErrorCode::DiskFull, _) | (_, ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE) => {
                Self::Full
            }
            (ErrorCode::NotADatabase, _) => Self::Foreign,
            (ErrorCode::DatabaseCorrupt, _) => Self::Damaged("a page"),
            _ => Self::backend(error),
        }
    }
}
