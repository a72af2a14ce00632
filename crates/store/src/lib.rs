//! Keeps memories: the schema, every query, and candidate look-up.
//!
//! Queries are written once against the `sql` seam, in SQL that SQLite and PostgreSQL share.
//! They compare only ids, times, enums and look-up keys; all free text goes through `codec`.

mod audit;
mod backups;
mod browsers;
mod candidates;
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
mod jobs;
mod labels;
mod llm;
mod memories;
mod oauth;
mod opening;
mod policies;
mod postgres;
mod preferences;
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
mod supersessions;
mod tokens;
mod vectors;

use std::path::PathBuf;
use std::time::Duration;

pub use audit::StoredEntry;
pub use backups::{BackupFile, Backups, Occasion};
pub use browsers::{Pass, Voucher};
pub use candidates::{Candidates, Filter};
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
pub use tokens::{TokenHash, TokenRecord};
pub use vectors::{ChunkVectors, ModelKey};

use codec::Codec;
use sql::{Backend, Transaction};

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
        work(&Reader { sql: sql.as_ref(), codec: &self.codec })
    }

    /// Runs `work` in one transaction: on disk when this returns `Ok`, and undone otherwise.
    pub fn write<T, E: From<StoreError>>(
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
        let sql = self.backend.begin_write()?;
        let writer = Writer {
            reader: Reader { sql: sql.as_ref(), codec },
            counts: Default::default(),
            touched: Default::default(),
        };
        let outcome = work(&writer)?;
        writer.flush_counts()?;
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
}

pub struct Writer<'a> {
    reader: Reader<'a>,
    counts: std::cell::RefCell<chunks::CountChanges>,
    touched: std::cell::RefCell<audit::Touched>,
}

impl<'a> std::ops::Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}
