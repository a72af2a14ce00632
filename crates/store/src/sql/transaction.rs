//! What a backend must supply, and the ways of running a query that are built on it.

use std::time::Duration;

use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::Posting;

use super::chunks::{IndexChange, TermSearch, VectorSearch};
use super::row::Row;
use super::value::{FromValue, Value};
use crate::error::{Result, StoreError};
use crate::model::Lock;

/// How long a write waits for another program, such as a backup tool, to release the lock.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) trait Backend: Send + Sync {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>>;
    /// Waits for the lock, which the transaction holds until it ends.
    fn begin_write(&self, lock: Lock) -> Result<Box<dyn Transaction + '_>>;
    /// Runs after a write has released the lock, to do what the database would otherwise do under it.
    fn checkpoint_if_due(&self) -> Result<()>;
    /// Drops the copies of deleted rows that the database still holds, as far as it can.
    fn scrub(&self) -> Result<()>;
    /// Fails if the database's pages are damaged.
    fn check_pages(&self) -> Result<()>;
    /// Whether other servers may be using the store.
    fn is_shared(&self) -> bool;
    /// How many other servers are connected now.
    fn other_servers(&self) -> Result<u64>;
}

/// A transaction rolls back when it is dropped.
pub(crate) trait Transaction {
    /// The statement may only be queued, in which case its failure is reported by a later call.
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<()>;
    fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()>;
    /// Runs a plain `INSERT` of one row, and returns the `id` that the row was given.
    fn insert_returning_id(&self, sql: &str, params: &[Value<'_>]) -> Result<i64>;
    fn commit(self: Box<Self>) -> Result<()>;
    /// Keeps other writes from adding to the audit log until this one ends, which must be soon.
    fn lock_audit(&self) -> Result<()>;
    /// Whether a statement gave up waiting for a row that another write holds.
    fn was_blocked(&self) -> bool;

    /// Keeps the candidate indexes in step with a change to the tables.
    fn index(&self, change: IndexChange) -> Result<()>;
    fn postings(&self, search: TermSearch<'_>) -> Result<Vec<Vec<Posting>>>;
    fn nearest(&self, search: VectorSearch<'_>) -> Result<Vec<ChunkKey>>;

    /// Tests whether the column is among the row ids in this parameter, such as `?2`.
    fn is_listed(&self, column: &str, parameter: &str) -> String;
    fn blob_literal(&self, bytes: &[u8]) -> String;
    /// The greatest `id` that a table has ever handed out.
    fn last_id(&self, table: &str) -> Result<i64>;
    fn set_last_id(&self, table: &str, id: i64) -> Result<()>;
    /// The names of a table's columns, in order. A table that the store's format lacks has none.
    fn column_names(&self, table: &str) -> Result<Vec<String>>;
    /// Empties every table and index.
    fn clear(&self) -> Result<()>;
    /// Empties the candidate indexes.
    fn clear_indexes(&self) -> Result<()>;
}

/// `all`, `optional` and `one` map whole rows. `values`, `optional_value` and `value` do the same for
/// a query that has one column.
impl dyn Transaction + '_ {
    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(sql, params, &mut |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    pub(crate) fn optional<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<T> {
        self.optional(sql, params, read)?.ok_or(StoreError::Damaged("an expected row"))
    }

    pub(crate) fn values<T>(&self, sql: &str, params: &[Value<'_>]) -> Result<Vec<T>>
    where
        T: for<'a> FromValue<'a>,
    {
        self.all(sql, params, |row| row.only())
    }

    pub(crate) fn optional_value<T>(&self, sql: &str, params: &[Value<'_>]) -> Result<Option<T>>
    where
        T: for<'a> FromValue<'a>,
    {
        self.optional(sql, params, |row| row.only())
    }

    pub(crate) fn value<T>(&self, sql: &str, params: &[Value<'_>]) -> Result<T>
    where
        T: for<'a> FromValue<'a>,
    {
        self.one(sql, params, |row| row.only())
    }

    /// How many rows a statement returns. With `RETURNING`, that is how many it changed.
    pub(crate) fn row_count(&self, sql: &str, params: &[Value<'_>]) -> Result<usize> {
        Ok(self.all(sql, params, |_| Ok(()))?.len())
    }

    pub(crate) fn insert<T>(&self, sql: &str, params: &[Value<'_>]) -> Result<T>
    where
        T: for<'a> FromValue<'a>,
    {
        T::from_value(Value::Int(self.insert_returning_id(sql, params)?))
    }

    pub(crate) fn exists(&self, select: &str, params: &[Value<'_>]) -> Result<bool> {
        Ok(self.row_count(&format!("{select} LIMIT 1"), params)? > 0)
    }

    /// Runs statements that take the same parameters.
    pub(crate) fn execute_all(&self, statements: &[&str], params: &[Value<'_>]) -> Result<()> {
        statements.iter().try_for_each(|sql| self.execute(sql, params))
    }
}
