//! The seam between our queries and a database.
//!
//! A backend runs shared SQL, whose parameters are written `?1`, and supplies what cannot be
//! shared: locking, and the indexes that find candidates.

mod values;

use std::collections::HashSet;
use std::time::Duration;

use lorekeep_search::{ChunkKey, MemoryKey, Place, Posting, Quantized};
use lorekeep_types::{Choice, Kind};

use crate::{ModelKey, ProjectKey, Result, StoreError};
pub(crate) use values::{OwnedValue, Row, Value, params};

/// How long a write waits for another program, such as a backup tool, to let go.
pub(crate) const LOCK_PATIENCE: Duration = Duration::from_secs(30);

pub(crate) trait Backend: Send + Sync {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>>;
    fn begin_write(&self) -> Result<Box<dyn Transaction + '_>>;
    /// Follows a write, once the lock is free: does what the database would otherwise do under it.
    fn checkpoint_if_due(&self) -> Result<()>;
    /// Drops what copies of deleted rows the database still holds, as far as it can.
    fn scrub(&self) -> Result<()>;
    /// Whether other servers may be using the store.
    fn is_shared(&self) -> bool;
    /// How many can be seen to be.
    fn other_servers(&self) -> Result<u64>;
}

/// Rolls back when dropped.
pub(crate) trait Transaction {
    /// It may only be queued, and then fails in a later call.
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<()>;
    fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()>;
    fn commit(self: Box<Self>) -> Result<()>;

    /// Keeps the candidate indexes in step with a change to the tables.
    fn index(&self, change: IndexChange) -> Result<()>;
    /// The newest `limit` chunks before the chunk `before` that have the term and pass.
    fn postings(
        &self,
        term_key: i64,
        admit: &Admission,
        before: ChunkKey,
        limit: usize,
    ) -> Result<Vec<Posting>>;
    /// Roughly the `limit` nearest chunks that pass, in any order.
    fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Result<Vec<ChunkKey>>;

    /// SQL for these bytes.
    fn blob_literal(&self, bytes: &[u8]) -> String;
    /// The greatest `id` that a table has ever handed out.
    fn last_id(&self, table: &str) -> Result<i64>;
    fn set_last_id(&self, table: &str, id: i64) -> Result<()>;
    /// In order; none if the store's format has no such table.
    fn columns(&self, table: &str) -> Result<Vec<String>>;
    /// Empties every table and index.
    fn clear(&self) -> Result<()>;
    /// Empties the candidate indexes.
    fn clear_indexes(&self) -> Result<()>;
}

pub(crate) enum IndexChange {
    AddChunk {
        chunk: ChunkKey,
        facts: ChunkFacts,
        term_keys: Vec<i64>,
    },
    /// For one that stays in its project.
    UpdateChunk {
        chunk: ChunkKey,
        facts: ChunkFacts,
        term_keys: Vec<i64>,
        added: Vec<i64>,
        removed: Vec<i64>,
    },
    RetireChunk {
        chunk: ChunkKey,
        project: ProjectKey,
        term_keys: Vec<i64>,
    },
    AddVector {
        model: ModelKey,
        chunk: ChunkKey,
        vector: Quantized,
    },
    /// For a chunk that is live again, and may have a vector from before.
    ReviveVector(ChunkKey),
    /// Nearest chunks will be asked for by this model from now on.
    UseModel(ModelKey),
}

/// What filters need to know about a chunk.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ChunkFacts {
    pub(crate) memory: MemoryKey,
    pub(crate) project: ProjectKey,
    pub(crate) kind: Kind,
    pub(crate) at: i64,
    /// `i64::MAX` for never.
    pub(crate) expires_at: i64,
    pub(crate) place: Option<Place>,
    pub(crate) length: u16,
}

/// A filter whose rare labels have been resolved to memories.
#[derive(Clone)]
pub(crate) struct Admission {
    pub(crate) projects: Option<Vec<ProjectKey>>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) at: std::ops::RangeInclusive<i64>,
    /// What has expired by then is left out.
    pub(crate) now: i64,
    pub(crate) only: Option<HashSet<MemoryKey>>,
    pub(crate) except: HashSet<MemoryKey>,
    /// SQL on `m.id`, for what too many memories have for them to be listed.
    pub(crate) conditions: Vec<String>,
}

impl Default for Admission {
    /// Admits all.
    fn default() -> Self {
        Self {
            projects: None,
            kinds: Vec::new(),
            at: i64::MIN..=i64::MAX,
            now: i64::MIN,
            only: None,
            except: HashSet::new(),
            conditions: Vec::new(),
        }
    }
}

impl Admission {
    /// The same test in SQL, for `memories m`. It does not look at the trash.
    pub(crate) fn condition(&self) -> String {
        let among = |keys: &HashSet<MemoryKey>| is_among("m.id", keys.iter().map(|key| key.0));
        // A few known ids are found faster than through their project.
        let project = if self.only.is_some() { "m.project_id + 0" } else { "m.project_id" };
        let mut conditions = vec![in_projects(project, self.projects.as_deref())];
        match &self.only {
            Some(only) => conditions.push(among(&(only - &self.except))),
            None if self.except.is_empty() => {}
            None => conditions.push(format!("NOT ({})", among(&self.except))),
        }
        conditions.extend(self.conditions.iter().cloned());
        if !self.kinds.is_empty() {
            let kinds: Vec<_> = self.kinds.iter().map(|kind| kind.name()).collect();
            conditions.push(format!("m.kind IN ('{}')", kinds.join("', '")));
        }
        if self.at != (i64::MIN..=i64::MAX) {
            conditions.push(format!("m.at BETWEEN {} AND {}", self.at.start(), self.at.end()));
        }
        conditions.push(format!("(m.expires_at IS NULL OR m.expires_at > {})", self.now));
        conditions.join(" AND ")
    }
}

impl dyn Transaction + '_ {
    pub(crate) fn count(&self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        self.one(sql, params, |mut row| row.int())
    }

    pub(crate) fn exists(&self, select: &str, params: &[Value<'_>]) -> Result<bool> {
        Ok(self.optional(&format!("{select} LIMIT 1"), params, |_| Ok(()))?.is_some())
    }

    pub(crate) fn memory_keys(&self, sql: &str, params: &[Value<'_>]) -> Result<Vec<MemoryKey>> {
        self.all(sql, params, |mut row| row.int().map(MemoryKey))
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        mut read: impl FnMut(Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(sql, params, &mut |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    pub(crate) fn optional<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(Row<'_>) -> Result<T>,
    ) -> Result<T> {
        self.optional(sql, params, read)?.ok_or(StoreError::Damaged("an expected row"))
    }
}

/// Tests a column against integers of our own, which are safe to write into SQL.
pub(crate) fn is_among(column: &str, keys: impl IntoIterator<Item = i64>) -> String {
    let keys: Vec<_> = keys.into_iter().map(|key| key.to_string()).collect();
    if keys.is_empty() { "1 = 0".to_owned() } else { format!("{column} IN ({})", keys.join(",")) }
}

/// `None` stands for every project.
pub(crate) fn in_projects(column: &str, projects: Option<&[ProjectKey]>) -> String {
    projects
        .map_or_else(|| "1 = 1".to_owned(), |keys| is_among(column, keys.iter().map(|key| key.0)))
}

/// As [`in_projects`], for what has no trash of its own: it is hidden while its project is in it.
pub(crate) fn in_live_projects(column: &str, projects: Option<&[ProjectKey]>) -> String {
    format!(
        "{} AND {column} NOT IN (SELECT id FROM projects WHERE deleted_at IS NOT NULL)",
        in_projects(column, projects)
    )
}
