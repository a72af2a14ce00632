//! The embedded backend: one writing connection, and as many reading ones as are needed.

mod chunk_table;
mod migrate;
mod postings;
mod signs;
mod transaction;

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use crate::schema::{MIGRATIONS, Migration};
use crate::sql::{Backend, LOCK_PATIENCE, Transaction};
use crate::{Key, Result, StoreError};
use chunk_table::ChunkTable;
use transaction::SqliteTransaction;

/// The log is folded into the database from this length. SQLite does so by itself, under the lock, only
/// if writes follow each other so closely that it gets eight times as long.
const CHECKPOINT_PAGES: i64 = 1000;
const SCRUB_TRIES: usize = 8;
const SCRUB_TIMEOUT: Duration = Duration::from_millis(20);
const IDLE_READERS: usize = 8;
const FAILED_WRITES: [i32; 2] = [ffi::SQLITE_IOERR_WRITE, ffi::SQLITE_IOERR_SHMSIZE];

pub(crate) struct Sqlite {
    path: PathBuf,
    key: Option<Key>,
    // Dropped before the writer, which then closes last and folds the log into the file.
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    chunks: RwLock<ChunkTable>,
}

impl Sqlite {
    /// Applies those of `migrations` that it has not had.
    pub(crate) fn open(path: &Path, key: Option<&Key>, migrations: &[Migration]) -> Result<Self> {
        migrate::check(path, key)?;
        let mut writer = connect(path, key, OpenFlags::default())?;
        // Token signs make rows of 2 to 5 KB, which pack badly into 4 KB pages.
        writer.execute_batch(
            "PRAGMA page_size = 8192;
             PRAGMA journal_mode = WAL;
             PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON;
             PRAGMA foreign_keys = ON;
             PRAGMA journal_size_limit = 33554432;
             PRAGMA wal_autocheckpoint = 8000;
             PRAGMA cache_size = -16000;",
        )?;
        migrate::run(&mut writer, migrations)?;
        let store = Self {
            path: path.to_owned(),
            key: key.cloned(),
            readers: Mutex::default(),
            writer: Mutex::new(writer),
            chunks: RwLock::default(),
        };
        // One that is opened in an older format is only copied.
        if migrations.len() == MIGRATIONS.len() {
            let chunks = ChunkTable::load(store.begin_read()?.as_ref())?;
            *store.chunks.write() = chunks;
        }
        Ok(store)
    }

    fn take_reader(&self) -> Result<Connection> {
        if let Some(reader) = self.readers.lock().pop() {
            return Ok(reader);
        }
        let reader = connect(&self.path, self.key.as_ref(), OpenFlags::default())?;
        // A reader also makes checkpoints, which must reach the disk as commits do.
        reader.execute_batch(
            "PRAGMA query_only = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON",
        )?;
        Ok(reader)
    }

    /// Without the write lock. Returns how many pages the log has.
    fn checkpoint(&self, mode: &str) -> Result<i64> {
        let reader = self.take_reader()?;
        let pages =
            reader.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(1))?;
        self.return_reader(reader);
        Ok(pages)
    }

    fn return_reader(&self, reader: Connection) {
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
    }
}

fn connect(path: &Path, key: Option<&Key>, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    if let Some(key) = key {
        // A raw key, which is not stretched. The page size of an encrypted file cannot be read from it.
        let pragmas = format!(
            "PRAGMA cipher_log_level = NONE; PRAGMA key = \"x'{}'\"; PRAGMA cipher_page_size = 8192",
            key.reveal()
        );
        // The error could quote the statement.
        connection
            .execute_batch(&pragmas)
            .map_err(|_| StoreError::Backend("the key could not be set".to_owned()))?;
    }
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Temporary files would put text outside the data folder.
    connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

impl Backend for Sqlite {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(SqliteTransaction::read(self)?))
    }

    fn begin_write(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(SqliteTransaction::write(self)?))
    }

    fn checkpoint_if_due(&self) -> Result<()> {
        if self.checkpoint("NOOP")? >= CHECKPOINT_PAGES {
            self.checkpoint("PASSIVE")?;
        }
        Ok(())
    }

    /// `secure_delete` has zeroed the pages, but the log still has them as they were.
    ///
    /// The log cannot be emptied while a reader needs it, and other writes wait while that is tried. So
    /// the bulk is copied without the lock, and each try is brief.
    fn scrub(&self) -> Result<()> {
        for _ in 0..SCRUB_TRIES {
            self.checkpoint("PASSIVE")?;
            let writer = self.writer.lock();
            writer.busy_timeout(SCRUB_TIMEOUT)?;
            let was_blocked = writer
                .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
            writer.busy_timeout(LOCK_PATIENCE)?;
            drop(writer);
            if !was_blocked? {
                return Ok(());
            }
            std::thread::sleep(SCRUB_TIMEOUT);
        }
        Err(StoreError::Busy)
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn other_servers(&self) -> Result<u64> {
        Ok(0)
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::DiskFull) => Self::Full,
            // As past a quota.
            Some(ErrorCode::SystemIoFailure)
                if error
                    .sqlite_error()
                    .is_some_and(|cause| FAILED_WRITES.contains(&cause.extended_code)) =>
            {
                Self::Full
            }
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged("a page"),
            _ => Self::Backend(error.to_string()),
        }
    }
}
