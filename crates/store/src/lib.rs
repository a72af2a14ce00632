//! Keeps memories: the schema, every query, and candidate look-up.
//!
//! Queries are written once against the `sql` seam, in SQL that SQLite and PostgreSQL share.
//! They compare only ids, times, enums and look-up keys; all free text goes through `codec`.

mod audit;
mod backups;
mod browsers;
mod candidates;
mod changed_projects;
mod chores;
mod chunks;
mod cipher;
mod claims;
mod codec;
mod conflicts;
mod copy;
mod counts;
mod derived_edges;
mod edges;
mod entities;
mod error;
mod export;
pub mod files;
mod history;
mod import;
mod indexing;
mod jobs;
mod labels;
mod llm;
mod memories;
mod oauth;
mod opening;
mod pending;
mod policies;
mod postgres;
mod preferences;
mod project_changes;
mod projects;
mod records;
mod reflections;
mod reindex;
mod replies;
mod rows;
mod runs;
mod schema;
mod sessions;
mod settings;
mod sql;
mod sqlite;
mod standing;
mod steps;
mod supersessions;
mod tasks;
mod term_counts;
mod tokens;
mod vectors;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub use audit::StoredEntry;
pub use backups::{BackupFile, Backups, Occasion};
pub use browsers::{Pass, Voucher};
pub use candidates::{Candidates, Filter};
pub use changed_projects::ChangedProject;
pub use chores::{Chore, ChoreClaim};
pub use chunks::StoredChunk;
pub use cipher::Key;
pub use claims::{ClaimKey, Claims, StoredClaim};
pub use conflicts::StoredConflict;
pub use copy::{Copied, Progress, Stage};
pub use counts::ProjectTally;
pub use edges::StoredEdge;
pub use entities::{EntityFields, EntityKey, StoredEntity};
pub use error::{Result, StoreError};
pub use import::Outcome;
pub use indexing::NewChunks;
pub use jobs::{Backlog, Job, JobKind};
pub use labels::Label;
pub use llm::LlmUsage;
pub use oauth::{Credential, GrantTerms, OAuthClient, StoredGrant};
pub use policies::{Rule, StoredPolicy};
pub use postgres::PostgresUrl;
pub use projects::{Project, ProjectKey};
pub use records::Record;
pub use reflections::{StoredReflection, Written};
pub use replies::CallKey;
pub use runs::Step;
pub use sessions::{Caller, SessionFields, StoredSession};
pub use standing::Standing;
pub use steps::Steps;
pub use tasks::{Selected, Task, TaskId, TaskOutcome, TaskState, Work};
pub use tokens::{TokenHash, TokenRecord};
pub use vectors::{ChunkVectors, ModelKey};

use codec::Codec;
use parking_lot::Mutex;
use sql::{Backend, Transaction};

const LONG_WAIT: Duration = Duration::from_millis(10);

/// Where a store is kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    /// Whoever opens it must be its only writer, because part of the index is held in memory.
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => write!(f, "PostgreSQL at {url}"),
        }
    }
}

pub struct Store {
    backend: Box<dyn Backend>,
    codec: Codec,
    key: Option<Key>,
    /// How many writes of this server are waiting for the lock.
    waiting: AtomicUsize,
    /// When one of them last had to wait long for it.
    last_wait: Mutex<Option<Instant>>,
}

impl Store {
    /// Tells it from every other store, a copy of it included.
    pub fn id(&self) -> Result<String> {
        let known = |reader: &Reader<'_>| reader.setting(settings::STORE_ID);
        match self.read(known)? {
            Some(id) => Ok(id),
            None => self.write(|writer| known(writer)?.map_or_else(|| writer.new_store_id(), Ok)),
        }
    }

    /// Whether other servers may be using it.
    pub fn is_shared(&self) -> bool {
        self.backend.is_shared()
    }

    /// How many other servers are connected to it, giving one that has just stopped time to go.
    pub fn other_servers(&self) -> Result<u64> {
        for _ in 0..10 {
            if self.backend.other_servers()? == 0 {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        self.backend.other_servers()
    }

    /// Runs `work` on one snapshot. It never waits for a writer.
    pub fn read<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let sql = self.backend.begin_read()?;
        work(&Reader::new(sql.as_ref(), &self.codec))
    }

    /// Runs `work` in one transaction: on disk when this returns `Ok`, and undone otherwise.
    pub fn write<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transact(work).inspect(|_| self.checkpoint_if_due())
    }

    /// The write before it stands, whatever comes of this.
    fn checkpoint_if_due(&self) {
        if let Err(error) = self.backend.checkpoint_if_due() {
            tracing::warn!(%error, "could not fold the database's log into it");
        }
    }

    fn transact<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.write_unchecked(&self.codec, |writer| {
            // Another server may have changed the key since this one started.
            if self.is_shared() {
                writer.check_key(self.key.as_ref())?;
            }
            work(writer)
        })
    }

    fn write_unchecked<T, E: From<StoreError>>(
        &self,
        codec: &Codec,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let (asked_at, sql) = (Instant::now(), self.backend.begin_write());
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        if asked_at.elapsed() > LONG_WAIT {
            *self.last_wait.lock() = Some(Instant::now());
        }
        let sql = sql?;
        let writer = Writer {
            reader: Reader::new(sql.as_ref(), codec),
            budget: steps::Budget::new(steps::FIRST_LIMIT),
            waiting: &self.waiting,
            counts: RefCell::default(),
            touched: RefCell::default(),
            changed_projects: RefCell::default(),
            unindexed: RefCell::default(),
        };
        let outcome = work(&writer)?;
        writer.flush_counts()?;
        writer.flush_changed_projects()?;
        drop(writer);
        sql.commit()?;
        Ok(outcome)
    }

    /// Call after a purge, so that the database drops the copies that it still holds.
    pub fn scrub(&self) -> Result<()> {
        self.backend.scrub()
    }
}

pub struct Reader<'a> {
    sql: &'a dyn Transaction,
    codec: &'a Codec,
    /// Those that are running, once they have been read.
    tasks: RefCell<Option<tasks::Running>>,
}

impl<'a> Reader<'a> {
    fn new(sql: &'a dyn Transaction, codec: &'a Codec) -> Self {
        Self { sql, codec, tasks: RefCell::default() }
    }
}

pub struct Writer<'a> {
    reader: Reader<'a>,
    budget: steps::Budget,
    waiting: &'a AtomicUsize,
    counts: RefCell<term_counts::CountChanges>,
    touched: RefCell<audit::Touched>,
    changed_projects: RefCell<std::collections::BTreeSet<ProjectKey>>,
    /// The memories that it has left to a job to index.
    unindexed: RefCell<Vec<lorekeep_search::MemoryKey>>,
}

impl<'a> std::ops::Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}
