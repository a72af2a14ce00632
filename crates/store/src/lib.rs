//! Keeps memories: the schema, every query, and candidate look-up.
//!
//! Queries are written once against the `sql` seam, in SQL that SQLite and PostgreSQL share.
//! They compare only ids, times, enums and look-up keys; all free text goes through `codec`.

mod candidates;
mod chunks;
mod codec;
mod conflicts;
mod counts;
mod edges;
mod entities;
mod error;
mod history;
mod jobs;
mod labels;
mod memories;
mod projects;
mod records;
mod sessions;
mod settings;
mod sql;
mod sqlite;
mod supersessions;
mod tokens;
mod vectors;

use std::path::Path;

pub use candidates::{Candidates, Filter};
pub use chunks::StoredChunk;
pub use conflicts::StoredConflict;
pub use counts::ProjectTally;
pub use edges::StoredEdge;
pub use entities::{EntityFields, EntityKey, StoredEntity};
pub use error::{Result, StoreError};
pub use jobs::{Backlog, Job, JobKind};
pub use labels::Label;
pub use projects::{Project, ProjectKey};
pub use records::Record;
pub use sessions::{Caller, SessionFields, StoredSession};
pub use tokens::{TokenHash, TokenRecord};
pub use vectors::{ChunkVectors, ModelKey};

use codec::Codec;
use sql::{Backend, Transaction};

pub struct Store {
    backend: Box<dyn Backend>,
    codec: Codec,
}

impl Store {
    /// Opens or creates the SQLite database at `path`, and brings its schema up to date.
    ///
    /// The caller must be its only writer, because part of the index is held in memory.
    pub fn open_sqlite(path: &Path) -> Result<Self> {
        let store = Self { backend: Box::new(sqlite::Sqlite::open(path)?), codec: Codec };
        // Whoever claimed these is gone.
        store.write(|writer| writer.release_all_jobs())?;
        Ok(store)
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
        let sql = self.backend.begin_write()?;
        let writer = Writer {
            reader: Reader { sql: sql.as_ref(), codec: &self.codec },
            counts: Default::default(),
        };
        let outcome = work(&writer)?;
        writer.flush_counts()?;
        sql.commit()?;
        Ok(outcome)
    }

    /// Call after a purge, so that no file still holds the text.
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
}

impl<'a> std::ops::Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}
