//! An open database.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::reader::Reader;
use crate::backend::Location;
use crate::encryption::{Codec, Key};
use crate::error::{Result, StoreError};
use crate::schema::{self, Migration};
use crate::sql::Backend;

pub struct Store {
    pub(super) backend: Box<dyn Backend>,
    pub(crate) codec: Codec,
    pub(crate) key: Option<Key>,
    /// How many of this server's writes are waiting for the lock.
    pub(super) waiting_writes: AtomicUsize,
    /// When one of them last had to wait long.
    pub(super) last_long_wait: Mutex<Option<Instant>>,
    pub(super) commits: AtomicU64,
}

impl Store {
    /// Applies those of `migrations` that the database lacks, but makes none of the checks of `open`.
    pub(crate) fn connect(
        location: &Location,
        key: Option<&Key>,
        migrations: &[Migration],
    ) -> Result<Self> {
        let (backend, codec) = location.connect(key, migrations)?;
        let key = key.cloned();
        Ok(Self {
            backend,
            codec,
            key,
            waiting_writes: 0.into(),
            last_long_wait: None.into(),
            commits: 0.into(),
        })
    }

    /// Runs `work` on one snapshot. It never waits for a writer.
    pub fn read<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let sql = self.backend.begin_read()?;
        work(&Reader::new(sql.as_ref(), &self.codec))
    }

    /// How many migrations the database has had.
    pub(crate) fn format(&self) -> Result<i64> {
        self.read(|reader| schema::format(reader.sql))
    }

    /// How many writes this server has committed, or may have.
    pub fn commits(&self) -> u64 {
        self.commits.load(Ordering::Acquire)
    }

    pub fn is_encrypted(&self) -> bool {
        self.key.is_some()
    }

    /// Whether other servers may be using the store.
    pub fn is_shared(&self) -> bool {
        self.backend.is_shared()
    }

    /// How many other servers are connected. One that has just stopped is given a second to go.
    pub fn other_servers(&self) -> Result<u64> {
        for _ in 0..10 {
            if self.backend.other_servers()? == 0 {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        self.backend.other_servers()
    }

    /// Fails if the database's pages are damaged.
    pub fn check_pages(&self) -> Result<()> {
        self.backend.check_pages()
    }

    /// Call this after a purge, so that the database drops the copies that it still holds.
    pub fn scrub(&self) -> Result<()> {
        self.backend.scrub()
    }
}
