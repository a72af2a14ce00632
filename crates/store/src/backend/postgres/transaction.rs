//! One PostgreSQL transaction. A statement whose result is not needed is queued, and goes out with the
//! next one whose result is. A write thus holds the lock for few round trips.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::Posting;

use super::candidates;
use super::connection::Statement;
use super::locks::Held;
use super::pgvector::Pgvector;
use super::pool::Pooled;
use super::url::REPLY_TIMEOUT;
use crate::error::{Result, StoreError};
use crate::model::Lock;
use crate::schema::TABLES;
use crate::sql::{IndexChange, Row, TermSearch, Transaction, Value, VectorSearch, params};

const MAX_QUEUED: usize = 256;
/// After this, the server is taken to be gone.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(100);
/// This applies to work that may take as long as the store is large.
pub(super) const MAINTENANCE_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
/// With this, a server that hangs while it holds a lock loses it.
pub(super) const SET_IDLE_TIMEOUT: &str = "SET LOCAL idle_in_transaction_session_timeout = '15s'";

pub(super) struct PostgresTransaction<'a> {
    /// This is `None` once the transaction has ended.
    connection: Option<Pooled<'a>>,
    pgvector: &'a Pgvector,
    queued: RefCell<Vec<Statement>>,
    /// PostgreSQL would take a commit after a failure for a rollback, and not say so.
    has_failed: Cell<bool>,
    /// The widths of the vectors that this transaction has added.
    widths: RefCell<BTreeSet<usize>>,
    pub(super) timeout: Duration,
    was_blocked: Cell<bool>,
    /// Only a write has these.
    held: Option<Held<'a>>,
}

impl<'a> PostgresTransaction<'a> {
    /// `BEGIN` must have run on the connection.
    pub(super) fn new(
        connection: Pooled<'a>,
        pgvector: &'a Pgvector,
        held: Option<Held<'a>>,
    ) -> Self {
        Self {
            connection: Some(connection),
            pgvector,
            queued: RefCell::default(),
            has_failed: Cell::new(false),
            widths: RefCell::default(),
            timeout: STATEMENT_TIMEOUT,
            was_blocked: Cell::new(false),
            held,
        }
    }

    pub(super) fn take_locks(&self, deadline: Instant) -> Result<()> {
        self.held.as_ref().map_or(Ok(()), |held| held.lock_in_database(self, deadline))
    }

    fn is_alone(&self) -> bool {
        self.held.as_ref().is_none_or(|held| held.lock == Lock::Store)
    }

    /// Even `CREATE INDEX IF NOT EXISTS` would deadlock with the writes beside this one.
    fn add_index(&self, width: usize) -> Result<()> {
        if self.is_alone() {
            return self.execute(&self.pgvector.create_index(width), &[]);
        }
        let (sql, name) = ("SELECT COUNT(to_regclass(?1))", self.pgvector.index_name(width));
        let exists = (self as &dyn Transaction).value(sql, params![name.as_str()])?;
        if exists { Ok(()) } else { Err(StoreError::NeedsStoreLock) }
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        self.flush()?;
        self.on_connection(|connection| connection.script(sql, self.timeout))
    }

    /// Returns the rows of the last statement.
    fn flush(&self) -> Result<Vec<tokio_postgres::Row>> {
        self.on_connection(|connection| connection.run(&self.queued.take(), self.timeout))
    }

    fn on_connection<T>(&self, work: impl FnOnce(&Pooled<'_>) -> Result<T>) -> Result<T> {
        let connection = self.connection.as_ref().filter(|_| !self.has_failed.get());
        let connection = connection
            .ok_or_else(|| StoreError::Unreachable("an earlier statement failed".to_owned()))?;
        work(connection).inspect_err(|error| {
            self.has_failed.set(true);
            self.was_blocked.set(matches!(error, StoreError::Busy));
        })
    }
}

impl Drop for PostgresTransaction<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && connection.script("ROLLBACK", REPLY_TIMEOUT).is_err()
        {
            connection.discard();
        }
    }
}

impl Transaction for PostgresTransaction<'_> {
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        if self.queued.borrow().len() >= MAX_QUEUED {
            self.flush()?;
        }
        self.queued.borrow_mut().push(Statement::new(sql, params));
        Ok(())
    }

    fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.queued.borrow_mut().push(Statement::new(sql, params));
        let rows = self.flush()?;
        let columns = rows.first().map(tokio_postgres::Row::columns).unwrap_or_default();
        let names: Vec<_> = columns.iter().map(|column| column.name().to_owned()).collect();
        rows.iter().try_for_each(|row| visit(&Row::new(&names, row)))
    }

    fn insert_returning_id(&self, sql: &str, params: &[Value<'_>]) -> Result<i64> {
        (self as &dyn Transaction).value(&format!("{sql} RETURNING id"), params)
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        let mut widths = self.widths.take();
        widths.retain(|width| {
            self.pgvector.can_index(*width) && !self.pgvector.indexed_widths.lock().contains(width)
        });
        widths.iter().try_for_each(|width| self.add_index(*width))?;
        // Other projects wait for the audit lock, so the commit of a write beside them goes out with the
        // statements before it, and rolls back if one fails. Any other write can afford to learn their outcome.
        if self.is_alone() {
            self.flush()?;
        }
        self.execute("COMMIT", &[])?;
        let is_sent = !self.has_failed.get();
        self.flush().map_err(|error| match error {
            StoreError::Unreachable(cause) if is_sent => StoreError::Unconfirmed(cause),
            other => other,
        })?;
        self.connection = None;
        self.pgvector.indexed_widths.lock().extend(widths);
        Ok(())
    }

    fn lock_audit(&self) -> Result<()> {
        self.held.as_ref().map_or(Ok(()), |held| held.lock_audit(self))
    }

    fn was_blocked(&self) -> bool {
        self.was_blocked.get()
    }

    fn index(&self, change: IndexChange) -> Result<()> {
        if let IndexChange::AddVector { vector, .. } = &change {
            self.widths.borrow_mut().insert(candidates::width(vector));
        }
        candidates::apply(self, change)
    }

    fn postings(&self, search: TermSearch<'_>) -> Result<Vec<Vec<Posting>>> {
        candidates::postings(self, search)
    }

    fn nearest(&self, search: VectorSearch<'_>) -> Result<Vec<ChunkKey>> {
        candidates::nearest(self, self.pgvector, search)
    }

    fn is_listed(&self, column: &str, parameter: &str) -> String {
        format!("{column} = ANY({parameter})")
    }

    fn blob_literal(&self, bytes: &[u8]) -> String {
        format!("decode('{}', 'hex')", hex::encode(bytes))
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        let sql = "SELECT COALESCE(pg_sequence_last_value(CAST(pg_get_serial_sequence(?1, 'id') AS regclass)), 0)";
        (self as &dyn Transaction).value(sql, params![table])
    }

    fn set_last_id(&self, table: &str, id: i64) -> Result<()> {
        let sql = "SELECT setval(pg_get_serial_sequence(?1, 'id'), GREATEST(?2, 1), ?2 > 0)";
        self.execute(sql, params![table, id])
    }

    fn column_names(&self, table: &str) -> Result<Vec<String>> {
        let sql = "SELECT CAST(attname AS TEXT) FROM pg_attribute
                   WHERE attrelid = to_regclass(?1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        (self as &dyn Transaction).values(sql, params![table])
    }

    fn clear_indexes(&self) -> Result<()> {
        self.execute("DELETE FROM live_chunks", &[])?;
        self.execute("DELETE FROM signs", &[])
    }

    fn clear(&self) -> Result<()> {
        let tables: Vec<_> = TABLES.iter().map(|(table, _)| *table).collect();
        self.execute(&format!("TRUNCATE {}, live_chunks, signs", tables.join(", ")), &[])
    }
}
