//! One SQLite transaction, and the changes to the in-memory index that follow its commit.

use std::cell::RefCell;
use std::collections::HashSet;

use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::Posting;
use parking_lot::RwLock;
use rusqlite::{Connection, Statement, params_from_iter};

use super::chunk_table::ChunkTable;
use super::connection::Readers;
use super::postings;
use super::signs::{Signs, read_vector};
use super::write_connection::Turn;
use crate::error::{Result, StoreError};
use crate::schema::TABLES;
use crate::sql::{
    ChunkFilter, IndexChange, Row, TermSearch, Transaction, Value, VectorSearch, params, row_ids,
};

/// A longer statement most likely has a list of keys in it, is never run again, and takes much memory.
const MAX_CACHED_SQL_BYTES: usize = 1600;
const CHECK_BATCH: usize = 1000;
const WIDENING_FACTOR: usize = 8;

pub(super) enum HeldConnection<'a> {
    Reader(Connection, &'a Readers),
    Writer(Turn<'a>),
    Released,
}

pub(super) struct SqliteTransaction<'a> {
    chunks: &'a RwLock<ChunkTable>,
    held: HeldConnection<'a>,
    changes: RefCell<Vec<IndexChange>>,
    new_signs: RefCell<Option<Signs>>,
}

impl<'a> SqliteTransaction<'a> {
    pub(super) fn begin(
        held: HeldConnection<'a>,
        chunks: &'a RwLock<ChunkTable>,
    ) -> Result<Box<dyn Transaction + 'a>> {
        let mut transaction =
            Self { chunks, held, changes: RefCell::default(), new_signs: RefCell::default() };
        match &mut transaction.held {
            HeldConnection::Writer(turn) => turn.begin()?,
            _ => transaction.execute("BEGIN", &[])?,
        }
        Ok(Box::new(transaction))
    }

    fn prepared(
        &self,
        sql: &str,
        run: impl FnOnce(&mut Statement<'_>) -> Result<()>,
    ) -> Result<()> {
        let connection = self.connection()?;
        if sql.len() > MAX_CACHED_SQL_BYTES {
            run(&mut connection.prepare(sql)?)
        } else {
            run(&mut *connection.prepare_cached(sql)?)
        }
    }

    /// The change that adds the vector which this chunk has from the model in use.
    fn stored_vector(&self, chunk: ChunkKey) -> Result<Option<IndexChange>> {
        let Some(model) = self.chunks.read().model() else { return Ok(None) };
        let sql = "SELECT vector FROM vectors WHERE chunk_id = ?1 AND model_id = ?2";
        (self as &dyn Transaction).optional(sql, params![chunk, model], |row| {
            Ok(IndexChange::AddVector { model, chunk, vector: read_vector(row)? })
        })
    }

    fn matching_conditions<T: Copy>(
        &self,
        filter: &ChunkFilter,
        items: &[T],
        memory: fn(&T) -> MemoryKey,
    ) -> Result<Vec<T>> {
        let conditions = filter.conditions_on_id();
        if conditions.is_empty() || items.is_empty() {
            return Ok(items.to_vec());
        }
        let keys = row_ids(items.iter().map(memory));
        let sql = format!(
            "SELECT m.id FROM (SELECT value AS id FROM json_each(?1)) m WHERE {}",
            conditions.join(" AND ")
        );
        let matching = (self as &dyn Transaction).values(&sql, params![&keys])?;
        let matching = HashSet::<MemoryKey>::from_iter(matching);
        Ok(items.iter().filter(|item| matching.contains(&memory(item))).copied().collect())
    }

    fn connection(&self) -> Result<&Connection> {
        match &self.held {
            HeldConnection::Reader(connection, _) => Ok(connection),
            HeldConnection::Writer(turn) => Ok(turn.connection()),
            HeldConnection::Released => Err(StoreError::backend("the transaction has ended")),
        }
    }
}

impl Drop for SqliteTransaction<'_> {
    fn drop(&mut self) {
        // A write's turn undoes it by itself.
        if let HeldConnection::Reader(reader, readers) =
            std::mem::replace(&mut self.held, HeldConnection::Released)
        {
            let roll_back = || reader.prepare_cached("ROLLBACK")?.execute([]);
            match (!reader.is_autocommit()).then(roll_back) {
                Some(Err(error)) => tracing::error!(%error, "could not roll back"),
                _ => readers.put_back(reader),
            }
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
        visit: &mut dyn FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.prepared(sql, |statement| {
            let (mut rows, mut names) = (statement.query(params_from_iter(params))?, Vec::new());
            while let Some(row) = rows.next()? {
                if names.is_empty() {
                    names.extend(row.as_ref().column_names().map(String::from));
                }
                visit(&Row::new(&names, row))?;
            }
            Ok(())
        })
    }

    /// `RETURNING` makes SQLite keep a statement journal, which is a copy of each page that is changed.
    fn insert_returning_id(&self, sql: &str, params: &[Value<'_>]) -> Result<i64> {
        self.execute(sql, params)?;
        Ok(self.connection()?.last_insert_rowid())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        match std::mem::replace(&mut self.held, HeldConnection::Released) {
            HeldConnection::Writer(turn) => turn.commit(self.changes.take(), self.new_signs.take()),
            _ => Err(StoreError::backend("only a write commits")),
        }
    }

    /// Writes take turns from start to end.
    fn lock_audit(&self) -> Result<()> {
        Ok(())
    }

    fn was_blocked(&self) -> bool {
        false
    }

    fn index(&self, change: IndexChange) -> Result<()> {
        let change = match change {
            IndexChange::UseModel(model) => {
                self.new_signs.replace(Some(self.chunks.read().load_signs(self, model)?));
                None
            }
            IndexChange::RestoreVector(chunk) => self.stored_vector(chunk)?,
            change => Some(change),
        };
        self.changes.borrow_mut().extend(change);
        Ok(())
    }

    fn postings(&self, search: TermSearch<'_>) -> Result<Vec<Vec<Posting>>> {
        let TermSearch { term_keys, filter, limit, .. } = search;
        let of_term = |term_key: &i64| {
            let mut found = Vec::new();
            postings::scan(self.connection()?, *term_key, search, |batch| {
                // The table is never locked while the disk is read.
                let batch = self.chunks.read().postings(&batch, filter);
                found.extend(self.matching_conditions(filter, &batch, |posting| posting.memory)?);
                Ok(found.len() < limit)
            })?;
            found.truncate(limit);
            Ok(found)
        };
        term_keys.iter().map(of_term).collect()
    }

    fn nearest(&self, search: VectorSearch<'_>) -> Result<Vec<ChunkKey>> {
        let VectorSearch { model, query, filter, limit } = search;
        let (mut found, mut wanted) = (Vec::new(), limit);
        // The scan cannot test the conditions, so it is widened until enough meet them.
        loop {
            let nearest = self.chunks.read().nearest(model, query, filter, wanted);
            for batch in nearest.chunks(CHECK_BATCH) {
                found.extend(self.matching_conditions(filter, batch, |(_, memory)| *memory)?);
                if found.len() >= limit {
                    break;
                }
            }
            if found.len() >= limit || nearest.len() < wanted {
                return Ok(found.into_iter().take(limit).map(|(chunk, _)| chunk).collect());
            }
            found.clear();
            wanted *= WIDENING_FACTOR;
        }
    }

    fn is_listed(&self, column: &str, parameter: &str) -> String {
        format!("{column} IN (SELECT value FROM json_each({parameter}))")
    }

    fn blob_literal(&self, bytes: &[u8]) -> String {
        format!("X'{}'", hex::encode(bytes))
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        let sql = "SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = ?1";
        (self as &dyn Transaction).value(sql, params![table])
    }

    fn set_last_id(&self, table: &str, id: i64) -> Result<()> {
        self.execute("DELETE FROM sqlite_sequence WHERE name = ?1", params![table])?;
        self.execute("INSERT INTO sqlite_sequence VALUES (?1, ?2)", params![table, id])
    }

    fn column_names(&self, table: &str) -> Result<Vec<String>> {
        let sql = "SELECT name FROM pragma_table_info(?1) ORDER BY cid";
        (self as &dyn Transaction).values(sql, params![table])
    }

    fn clear_indexes(&self) -> Result<()> {
        self.execute("INSERT INTO postings (postings) VALUES ('delete-all')", &[])
    }

    fn clear(&self) -> Result<()> {
        self.clear_indexes()?;
        for (table, _) in TABLES.iter().rev() {
            // The backup of an older store has that store's tables.
            if !self.column_names(table)?.is_empty() {
                self.execute(&format!("DELETE FROM {table}"), &[])?;
            }
        }
        Ok(())
    }
}
