//! One SQLite transaction, and the changes to the in-memory index that follow its commit.

use std::cell::RefCell;

use lorekeep_search::{ChunkKey, Posting, Quantized};
use parking_lot::MutexGuard;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Statement, ToSql, params_from_iter};

use super::signs::Signs;
use super::{Sqlite, postings};
use crate::schema::TABLES;
use crate::sql::{Admission, IndexChange, Row, Transaction, Value, params};
use crate::{ModelKey, Result, StoreError};

/// A longer statement has a list of keys in it, is never run again, and takes much memory.
const LONGEST_CACHED: usize = 640;

enum Held<'a> {
    Reader(Connection),
    Writer(MutexGuard<'a, Connection>),
    Released,
}

pub(super) struct SqliteTransaction<'a> {
    store: &'a Sqlite,
    held: Held<'a>,
    changes: RefCell<Vec<IndexChange>>,
    new_signs: RefCell<Option<Signs>>,
}

impl<'a> SqliteTransaction<'a> {
    pub(super) fn read(store: &'a Sqlite) -> Result<Self> {
        Self::begin(store, Held::Reader(store.take_reader()?), "BEGIN")
    }

    pub(super) fn write(store: &'a Sqlite) -> Result<Self> {
        Self::begin(store, Held::Writer(store.writer.lock()), "BEGIN IMMEDIATE")
    }

    fn begin(store: &'a Sqlite, held: Held<'a>, sql: &str) -> Result<Self> {
        let transaction =
            Self { store, held, changes: RefCell::default(), new_signs: RefCell::default() };
        transaction.execute(sql, &[])?;
        Ok(transaction)
    }

    fn prepared(
        &self,
        sql: &str,
        run: impl FnOnce(&mut Statement<'_>) -> Result<()>,
    ) -> Result<()> {
        let connection = self.connection()?;
        if sql.len() > LONGEST_CACHED {
            run(&mut connection.prepare(sql)?)
        } else {
            run(&mut *connection.prepare_cached(sql)?)
        }
    }

    fn connection(&self) -> Result<&Connection> {
        match &self.held {
            Held::Reader(connection) => Ok(connection),
            Held::Writer(connection) => Ok(connection),
            Held::Released => Err(StoreError::Backend("the transaction has ended".into())),
        }
    }
}

impl Drop for SqliteTransaction<'_> {
    fn drop(&mut self) {
        if self.connection().is_ok_and(|connection| !connection.is_autocommit())
            && let Err(error) = self.execute("ROLLBACK", &[])
        {
            tracing::error!(%error, "could not roll back");
        } else if let Held::Reader(reader) = std::mem::replace(&mut self.held, Held::Released) {
            self.store.return_reader(reader);
        }
    }
}

impl Transaction for SqliteTransaction<'_> {
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        self.prepared(sql, |statement| Ok(statement.execute(params_from_iter(params)).map(drop)?))
    }

    fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.prepared(sql, |statement| {
            let columns = statement.column_count();
            let mut rows = statement.query(params_from_iter(params))?;
            while let Some(row) = rows.next()? {
                let values = (0..columns).map(|column| value(row.get_ref(column)?));
                visit(Row(values.collect::<Result<Vec<_>>>()?.iter()))?;
            }
            Ok(())
        })
    }

    fn commit(self: Box<Self>) -> Result<()> {
        // Last, because FTS5 writes out a segment whenever another statement intervenes.
        postings::apply(self.connection()?, &self.changes.borrow())?;
        self.execute("COMMIT", &[])?;
        self.store.chunks.write().apply(self.new_signs.take(), self.changes.take());
        Ok(())
    }

    fn index(&self, change: IndexChange) -> Result<()> {
        if let IndexChange::UseModel(model) = change {
            self.new_signs.replace(Some(Signs::load(self, model)?));
        }
        self.changes.borrow_mut().push(change);
        Ok(())
    }

    fn postings(&self, term_key: i64, admit: &Admission, limit: usize) -> Result<Vec<Posting>> {
        postings::find(self.connection()?, &self.store.chunks, term_key, admit, limit)
    }

    fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Result<Vec<ChunkKey>> {
        Ok(self.store.chunks.read().nearest(model, query, admit, limit))
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        let sql = "SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = ?1";
        (self as &dyn Transaction).one(sql, params![table], |mut row| row.int())
    }

    fn set_last_id(&self, table: &str, id: i64) -> Result<()> {
        self.execute("DELETE FROM sqlite_sequence WHERE name = ?1", params![table])?;
        self.execute("INSERT INTO sqlite_sequence VALUES (?1, ?2)", params![table, id])
    }

    fn columns(&self, table: &str) -> Result<Vec<String>> {
        let sql = "SELECT name FROM pragma_table_info(?1) ORDER BY cid";
        (self as &dyn Transaction).all(sql, params![table], |mut row| Ok(row.text()?.to_owned()))
    }

    fn clear_indexes(&self) -> Result<()> {
        self.execute("INSERT INTO postings (postings) VALUES ('delete-all')", &[])
    }

    fn clear(&self) -> Result<()> {
        self.clear_indexes()?;
        for (table, _) in TABLES.iter().rev() {
            // The backup of an older store has that store's tables.
            if !self.columns(table)?.is_empty() {
                self.execute(&format!("DELETE FROM {table}"), &[])?;
            }
        }
        Ok(())
    }
}

fn value(value: ValueRef<'_>) -> Result<Value<'_>> {
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Int(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => {
            Value::Text(str::from_utf8(text).map_err(|_| StoreError::Damaged("a text"))?)
        }
        ValueRef::Blob(bytes) => Value::Blob(bytes),
    })
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match *self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(number),
            Self::Real(number) => ValueRef::Real(number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        }))
    }
}
