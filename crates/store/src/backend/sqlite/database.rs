//! One SQLite file, with its connections and its in-memory index.

use std::path::Path;
use std::time::Duration;

use parking_lot::RwLock;
use rusqlite::OpenFlags;

use super::chunk_table::ChunkTable;
use super::connection::{Readers, connect};
use super::migrate;
use super::transaction::{HeldConnection, SqliteTransaction};
use super::write_connection::WriteConnection;
use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::model::Lock;
use crate::schema::{MIGRATIONS, Migration};
use crate::sql::{Backend, LOCK_TIMEOUT, Transaction};

/// The log is folded into the database from this length. SQLite does so by itself, under the lock, only
/// if writes follow each other so closely that it gets eight times as long.
const CHECKPOINT_PAGES: i64 = 1000;
const SCRUB_TRIES: usize = 8;
const SCRUB_TIMEOUT: Duration = Duration::from_millis(20);

pub(crate) struct Sqlite {
    // The readers are dropped first, so that the writer closes last and folds the log into the file.
    readers: Readers,
    writer: WriteConnection,
    chunks: RwLock<ChunkTable>,
}

impl Sqlite {
    /// Applies those of `migrations` that the file lacks.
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
        let readers = Readers::new(path, key);
        let store =
            Self { readers, writer: WriteConnection::new(writer), chunks: RwLock::default() };
        // A store that is opened in an older format is only copied, so it needs no index.
        if migrations.len() == MIGRATIONS.len() {
            let chunks = ChunkTable::load(store.begin_read()?.as_ref())?;
            *store.chunks.write() = chunks;
        }
        Ok(store)
    }

    /// Runs without the write lock, and returns how many pages the log has.
    fn checkpoint(&self, mode: &str) -> Result<i64> {
        let reader = self.readers.take()?;
        let pragma = format!("PRAGMA wal_checkpoint({mode})");
        let pages = reader.query_row(&pragma, [], |row| row.get("log"))?;
        self.readers.put_back(reader);
        Ok(pages)
    }
}

impl Backend for Sqlite {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>> {
        let reader = HeldConnection::Reader(self.readers.take()?, &self.readers);
        SqliteTransaction::begin(reader, &self.chunks)
    }

    fn begin_write(&self, lock: Lock) -> Result<Box<dyn Transaction + '_>> {
        let turn = self.writer.turn(&self.chunks, lock != Lock::Store);
        SqliteTransaction::begin(HeldConnection::Writer(turn), &self.chunks)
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
            let turn = self.writer.turn(&self.chunks, false);
            let writer = turn.connection();
            writer.busy_timeout(SCRUB_TIMEOUT)?;
            let was_blocked = writer
                .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"));
            writer.busy_timeout(LOCK_TIMEOUT)?;
            drop(turn);
            if !was_blocked? {
                return Ok(());
            }
            std::thread::sleep(SCRUB_TIMEOUT);
        }
        Err(StoreError::Busy)
    }

    fn check_pages(&self) -> Result<()> {
        let sql = self.begin_read()?;
        // FTS5 checks the segments that this connection saw last, which only a search refreshes.
        sql.exists("SELECT 1 FROM postings('0')", &[])?;
        let verdict: String = sql.value("PRAGMA quick_check(1)", &[])?;
        if verdict == "ok" { Ok(()) } else { Err(StoreError::Damaged("a page")) }
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn other_servers(&self) -> Result<u64> {
        Ok(0)
    }
}
