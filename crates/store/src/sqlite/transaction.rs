//! One SQLite transaction, and the changes to the in-memory index that follow its commit.

use std::cell::RefCell;
use std::collections::HashSet;

use lorekeep_search::{ChunkKey, MemoryKey, Posting, Quantized};
use parking_lot::MutexGuard;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Statement, ToSql, params_from_iter};

use super::signs::Signs;
use super::{Sqlite, postings};
use crate::codec::Codec;
use crate::schema::TABLES;
use crate::sql::{Admission, IndexChange, Row, Transaction, Value, params};
use crate::vectors::read_vector;
use crate::{ModelKey, Result, StoreError};

/// A longer statement has a list of keys in it, is never run again, and takes much memory.
const LONGEST_CACHED: usize = 640;
const CHECKED_AT_ONCE: usize = 1000;
const WIDENING: usize = 8;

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

    /// The change that adds the vector which this chunk has from the model in use.
    fn stored_vector(&self, chunk: ChunkKey) -> Result<Option<IndexChange>> {
        let Some(model) = self.store.chunks.read().model() else { return Ok(None) };
        let sql = "SELECT vector FROM vectors WHERE chunk_id = ?1 AND model_id = ?2";
        (self as &dyn Transaction).optional(sql, params![chunk.0, model.0], |mut row| {
            Ok(IndexChange::AddVector {
                model,
                chunk,
                vector: read_vector(&Codec(None), &mut row)?,
            })
        })
    }

    fn meeting_conditions<T: Copy>(
        &self,
        admit: &Admission,
        items: &[T],
        memory: fn(&T) -> MemoryKey,
    ) -> Result<Vec<T>> {
        if admit.conditions.is_empty() || items.is_empty() {
            return Ok(items.to_vec());
        }
        let keys: Vec<_> = items.iter().map(|item| memory(item).0.to_string()).collect();
        let sql = format!(
            "SELECT m.id FROM (SELECT value AS id FROM json_each(?1)) m WHERE {}",
            admit.conditions.join(" AND ")
        );
        let keys = format!("[{}]", keys.join(","));
        let meeting = (self as &dyn Transaction).memory_keys(&sql, params![keys.as_str()])?;
        let meeting: HashSet<_> = meeting.into_iter().collect();
        Ok(items.iter().filter(|item| meeting.contains(&memory(item))).copied().collect())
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
        let committed = self.execute("COMMIT", &[]);
        if matches!(committed, Err(StoreError::Full)) {
            // The log may be all that is full. Once it is folded into the database, it is used again.
            _ = self.for_each("PRAGMA wal_checkpoint(PASSIVE)", &[], &mut |_| Ok(()));
        }
        committed?;
        self.store.chunks.write().apply(self.new_signs.take(), self.changes.take());
        Ok(())
    }

    fn index(&self, change: IndexChange) -> Result<()> {
        let change = match change {
            IndexChange::UseModel(model) => {
                self.new_signs.replace(Some(self.store.chunks.read().load_signs(self, model)?));
                None
            }
            IndexChange::ReviveVector(chunk) => self.stored_vector(chunk)?,
            change => Some(change),
        };
        self.changes.borrow_mut().extend(change);
        Ok(())
    }

    fn postings(
        &self,
        term_key: i64,
        admit: &Admission,
        before: ChunkKey,
        limit: usize,
    ) -> Result<Vec<Posting>> {
        let mut found = Vec::new();
        postings::scan(self.connection()?, term_key, admit.projects.as_deref(), before, |batch| {
            let chunks = self.store.chunks.read();
            let batch: Vec<_> =
                batch.into_iter().filter_map(|chunk| chunks.posting(chunk, admit)).collect();
            // The table is never locked while the disk is read.
            drop(chunks);
            found.extend(self.meeting_conditions(admit, &batch, |posting| posting.memory)?);
            Ok(found.len() < limit)
        })?;
        found.truncate(limit);
        Ok(found)
    }

    fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        admit: &Admission,
        limit: usize,
    ) -> Result<Vec<ChunkKey>> {
        let (mut found, mut wanted) = (Vec::new(), limit);
        // The scan cannot test the conditions, so it is widened until enough meet them.
        loop {
            let nearest = self.store.chunks.read().nearest(model, query, admit, wanted);
            for batch in nearest.chunks(CHECKED_AT_ONCE) {
                found.extend(self.meeting_conditions(admit, batch, |(_, memory)| *memory)?);
                if found.len() >= limit {
                    break;
                }
            }
            if found.len() >= limit || nearest.len() < wanted {
                return Ok(found.into_iter().take(limit).map(|(chunk, _)| chunk).collect());
            }
            found.clear();
            wanted *= WIDENING;
        }
    }

    fn blob_literal(&self, bytes: &[u8]) -> String {
        format!("X'{}'", hex::encode(bytes))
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
