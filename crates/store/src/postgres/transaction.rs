//! One PostgreSQL transaction. A statement whose result is not needed waits, and goes out with the
//! next whose result is: a write then holds the lock for few round trips.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use lorekeep_search::{ChunkKey, Posting, Quantized};
use parking_lot::MutexGuard;

use super::connection::Statement;
use super::pool::Pooled;
use super::url::REPLY_PATIENCE;
use super::{ALL_PATIENCE, Postgres, candidates};
use crate::schema::TABLES;
use crate::sql::{Admission, IndexChange, Row, Transaction, Value, params};
use crate::{ModelKey, Result, StoreError};

const MOST_WAITING: usize = 256;
/// After this, the server is taken to be gone.
const STATEMENT_PATIENCE: Duration = Duration::from_secs(100);

pub(super) struct PostgresTransaction<'a> {
    store: &'a Postgres,
    /// `None` once it has ended.
    connection: Option<Pooled<'a>>,
    waiting: RefCell<Vec<Statement>>,
    /// The server would take a commit after a failure for a rollback, and not say so.
    has_failed: Cell<bool>,
    /// Of the vectors that it has added.
    widths: RefCell<Vec<usize>>,
    patience: Duration,
    _writer: Option<MutexGuard<'a, ()>>,
}

impl<'a> PostgresTransaction<'a> {
    pub(super) fn begin(
        store: &'a Postgres,
        opening: &str,
        writer: Option<MutexGuard<'a, ()>>,
    ) -> Result<Self> {
        Ok(Self {
            store,
            connection: Some(store.pool.take(opening)?),
            waiting: RefCell::default(),
            has_failed: Cell::new(false),
            widths: RefCell::default(),
            patience: STATEMENT_PATIENCE,
            _writer: writer,
        })
    }

    pub(super) fn patient(mut self) -> Self {
        self.patience = ALL_PATIENCE;
        self
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        self.flush()?;
        self.noting_failure(|connection| connection.script(sql, self.patience))
    }

    /// Returns the rows of the last statement.
    fn flush(&self) -> Result<Vec<tokio_postgres::Row>> {
        self.noting_failure(|connection| connection.run(&self.waiting.take(), self.patience))
    }

    fn noting_failure<T>(&self, work: impl FnOnce(&Pooled<'_>) -> Result<T>) -> Result<T> {
        let connection = self.connection.as_ref().filter(|_| !self.has_failed.get());
        let connection = connection
            .ok_or_else(|| StoreError::Unreachable("an earlier statement failed".to_owned()))?;
        work(connection).inspect_err(|_| self.has_failed.set(true))
    }
}

impl Drop for PostgresTransaction<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && connection.script("ROLLBACK", REPLY_PATIENCE).is_err()
        {
            connection.discard();
        }
    }
}

impl Transaction for PostgresTransaction<'_> {
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        if self.waiting.borrow().len() >= MOST_WAITING {
            self.flush()?;
        }
        self.waiting.borrow_mut().push(Statement::new(sql, params));
        Ok(())
    }

    fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.waiting.borrow_mut().push(Statement::new(sql, params));
        for row in self.flush()? {
            let values = (0..row.len()).map(|column| row.try_get(column));
            let values: Vec<Value<'_>> =
                values.collect::<Result<_, _>>().map_err(|_| StoreError::Damaged("a column"))?;
            visit(Row(values.iter()))?;
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        let mut widths = self.widths.take();
        widths.retain(|width| {
            self.store.pgvector.can_index(*width) && !self.store.indexed.lock().contains(width)
        });
        for width in &widths {
            self.execute(&self.store.pgvector.create_index(*width), &[])?;
        }
        self.flush()?;
        self.script("COMMIT").map_err(|error| match error {
            StoreError::Unreachable(cause) => StoreError::Unconfirmed(cause),
            other => other,
        })?;
        self.connection = None;
        self.store.indexed.lock().extend(widths);
        Ok(())
    }

    fn index(&self, change: IndexChange) -> Result<()> {
        if let IndexChange::AddVector { vector, .. } = &change {
            let (mut widths, width) = (self.widths.borrow_mut(), candidates::width(vector));
            if !widths.contains(&width) {
                widths.push(width);
            }
        }
        candidates::apply(self, change)
    }

    fn postings(
        &self,
        term_key: i64,
        admit: &Admission,
        before: ChunkKey,
        limit: usize,
    ) -> Result<Vec<Posting>> {
        candidates::postings(self, term_key, admit, before, limit)
    }

    fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Result<Vec<ChunkKey>> {
        candidates::nearest(self, &self.store.pgvector, model, query, admit, limit)
    }

    fn blob_literal(&self, bytes: &[u8]) -> String {
        format!("decode('{}', 'hex')", hex::encode(bytes))
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        let sql = "SELECT COALESCE(pg_sequence_last_value(CAST(pg_get_serial_sequence(?1, 'id') AS regclass)), 0)";
        (self as &dyn Transaction).one(sql, params![table], |mut row| row.int())
    }

    fn set_last_id(&self, table: &str, id: i64) -> Result<()> {
        let sql = "SELECT setval(pg_get_serial_sequence(?1, 'id'), GREATEST(?2, 1), ?2 > 0)";
        self.execute(sql, params![table, id])
    }

    fn columns(&self, table: &str) -> Result<Vec<String>> {
        let sql = "SELECT CAST(attname AS TEXT) FROM pg_attribute
                   WHERE attrelid = to_regclass(?1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        (self as &dyn Transaction).all(sql, params![table], |mut row| Ok(row.text()?.to_owned()))
    }

    fn clear_indexes(&self) -> Result<()> {
        ["live_chunks", "signs"]
            .iter()
            .try_for_each(|table| self.execute(&format!("DELETE FROM {table}"), &[]))
    }

    fn clear(&self) -> Result<()> {
        let tables: Vec<_> = TABLES.iter().map(|(table, _)| *table).collect();
        self.execute(&format!("TRUNCATE {}, live_chunks, signs", tables.join(", ")), &[])
    }
}
