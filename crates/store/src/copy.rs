//! Copies a whole store to another database, row for row, and checks the copy.

use lorekeep_search::ChunkKey;
use sha2::{Digest, Sha256};

use crate::schema::TABLES;
use crate::settings::STORE_ID;
use crate::sql::{IndexChange, OwnedValue, Transaction, Value, params};
use crate::vectors::read_vector;
use crate::{Location, ModelKey, Reader, Result, Store, StoreError, Writer};

/// A setting that is there from the first row of a copy until it has been checked.
pub(crate) const UNFINISHED: &str = "copy_is_unfinished";
const PAGE: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Copying,
    Indexing,
    Verifying,
}

/// Is told of each stage how much is done, and how much there is.
pub type Progress<'a> = &'a mut dyn FnMut(Stage, u64, u64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copied {
    /// With those in the trash.
    pub memories: u64,
    pub rows: u64,
    /// How many the target had, as from being started once.
    pub replaced_tokens: u64,
    /// The copy's own.
    pub store_id: String,
}

type Rows = Vec<Vec<OwnedValue>>;

/// Of the rows of one table, whatever their order.
#[derive(Default, PartialEq, Eq)]
struct Checksum {
    rows: u64,
    sum: u128,
}

impl Store {
    /// The target must be empty, or hold only a copy that was cut short. This store is read as of
    /// one instant, and not changed.
    pub fn copy_to(&self, target: &Location, progress: Progress<'_>) -> Result<Copied> {
        let target = Self::connect(target)?;
        if target.other_servers()? > 0 {
            return Err(StoreError::Refused(
                "a Lorekeep server is running on the target, or it is the source. Stop that server first".to_owned(),
            ));
        }
        let replaced_tokens = target.write(|writer| writer.make_way())?;
        let (sums, memories) = self.read(|source| source.copy_tables(&target, progress))?;
        let rows = sums.iter().map(|sum| sum.rows).sum();
        target.rebuild_indexes(progress)?;
        target.read(|copy| copy.verify(&sums, rows, progress))?;
        target.write(|writer| {
            writer.sql.execute("DELETE FROM settings WHERE name = ?1", params![UNFINISHED])
        })?;
        // Which also gives the planner its first statistics.
        target.scrub()?;
        Ok(Copied { memories, rows, replaced_tokens, store_id: target.id()? })
    }

    fn rebuild_indexes(&self, progress: Progress<'_>) -> Result<()> {
        let last =
            self.read(|reader| reader.sql.count("SELECT COALESCE(MAX(id), 0) FROM chunks", &[]))?;
        for first in (1..=last).step_by(PAGE) {
            let end = last.min(first + PAGE as u64 - 1);
            self.write(|writer| writer.index_chunks(first.cast_signed()..=end.cast_signed()))?;
            progress(Stage::Indexing, end, last);
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Also returns the number of memories.
    fn copy_tables(&self, target: &Store, progress: Progress<'_>) -> Result<(Vec<Checksum>, u64)> {
        let count = |table: &str| self.sql.count(&format!("SELECT COUNT(*) FROM {table}"), &[]);
        let rows = TABLES.iter().map(|(table, _)| count(table)).sum::<Result<u64>>()?;
        let (mut sums, mut done) = (Vec::new(), 0);
        for &(table, key) in TABLES {
            sums.push(each_page(self.sql, table, key, |page| {
                target.write(|writer| insert(writer.sql, table, page))?;
                done += page.len() as u64;
                progress(Stage::Copying, done, rows);
                Ok(())
            })?);
            // The id of what was deleted is never used again: a token may still name a project's.
            if key == "id" {
                let last_id = self.sql.last_id(table)?;
                target.write(|writer| writer.sql.set_last_id(table, last_id))?;
            }
        }
        Ok((sums, count("memories")?))
    }

    fn verify(&self, expected: &[Checksum], rows: u64, progress: Progress<'_>) -> Result<()> {
        let mut done = 0;
        for (&(table, key), expected) in TABLES.iter().zip(expected) {
            let found = each_page(self.sql, table, key, |page| {
                done += page.len() as u64;
                progress(Stage::Verifying, done, rows);
                Ok(())
            })?;
            if found != *expected {
                return Err(StoreError::Backend(format!(
                    "the copy of the table {table} differs from its source ({} rows against {})",
                    found.rows, expected.rows
                )));
            }
        }
        Ok(())
    }
}

impl Writer<'_> {
    /// What a server writes by merely starting does not count as something to lose. Returns the number
    /// of tokens that there were.
    fn make_way(&self) -> Result<u64> {
        let held = self.sql.count(
            "SELECT (SELECT COUNT(*) FROM memories) + (SELECT COUNT(*) FROM entities)
                + (SELECT COUNT(*) FROM sessions) + (SELECT COUNT(*) FROM projects WHERE id <> 0)",
            &[],
        )?;
        if held > 0 && self.setting(UNFINISHED)?.is_none() {
            return Err(StoreError::Refused(
                "the target already holds a store, and was left as it is. Name an empty database"
                    .to_owned(),
            ));
        }
        let tokens = self.sql.count("SELECT COUNT(*) FROM tokens", &[])?;
        self.sql.clear()?;
        self.set_setting(UNFINISHED, "yes").map(|()| tokens)
    }

    fn index_chunks(&self, ids: std::ops::RangeInclusive<i64>) -> Result<()> {
        let chunks = self.chunks(ids.clone().map(ChunkKey))?;
        let records = self.memories(chunks.iter().map(|chunk| chunk.memory))?;
        for chunk in &chunks {
            let record = records.iter().find(|record| record.key == chunk.memory);
            self.add_to_index(
                record.ok_or(StoreError::Damaged("a chunk's memory"))?,
                chunk.key,
                &chunk.terms,
            )?;
        }
        let vectors = self.sql.all(
            "SELECT model_id, chunk_id, vector FROM vectors WHERE chunk_id BETWEEN ?1 AND ?2",
            params![*ids.start(), *ids.end()],
            |mut row| {
                let (model, chunk) = (ModelKey(row.int()?), ChunkKey(row.int()?));
                Ok(IndexChange::AddVector { model, chunk, vector: read_vector(&mut row)? })
            },
        )?;
        vectors.into_iter().try_for_each(|change| self.sql.index(change))
    }
}

/// In the order of `key`.
fn each_page(
    sql: &dyn Transaction,
    table: &str,
    key: &str,
    mut visit: impl FnMut(&Rows) -> Result<()>,
) -> Result<Checksum> {
    let (mut checksum, mut after) = (Checksum::default(), Vec::new());
    let key_columns = key.split(',').count();
    loop {
        let start = if after.is_empty() {
            String::new()
        } else {
            format!("WHERE ({key}) > {}", placeholders(0, key_columns))
        };
        let query = format!("SELECT {key}, t.* FROM {table} t {start} ORDER BY {key} LIMIT {PAGE}");
        let params: Vec<_> = after.iter().map(OwnedValue::borrowed).collect();
        let mut page: Rows =
            sql.all(&query, &params, |row| Ok(row.0.copied().map(OwnedValue::from).collect()))?;
        let Some(last) = page.last() else { return Ok(checksum) };
        after = last[..key_columns].to_vec();
        page.iter_mut().for_each(|row| drop(row.drain(..key_columns)));
        page.retain(|row| !matches!(&row[0], OwnedValue::Text(name) if name == UNFINISHED || name == STORE_ID));
        page.iter().for_each(|row| checksum.add(row));
        visit(&page)?;
    }
}

fn insert(sql: &dyn Transaction, table: &str, rows: &Rows) -> Result<()> {
    let Some(columns) = rows.first().map(Vec::len) else { return Ok(()) };
    let tuples: Vec<_> = (0..rows.len()).map(|row| placeholders(row * columns, columns)).collect();
    let values: Vec<_> = rows.iter().flatten().map(OwnedValue::borrowed).collect();
    sql.execute(&format!("INSERT INTO {table} VALUES {}", tuples.join(", ")), &values)
}

fn placeholders(before: usize, count: usize) -> String {
    format!("({})", (1..=count).map(|n| format!("?{}", before + n)).collect::<Vec<_>>().join(", "))
}

impl Checksum {
    fn add(&mut self, row: &[OwnedValue]) {
        let mut hash = Sha256::new();
        let mut field = |sort: u8, bytes: &[u8]| {
            hash.update([sort]);
            hash.update((bytes.len() as u64).to_le_bytes());
            hash.update(bytes);
        };
        for value in row {
            match value.borrowed() {
                Value::Null => field(0, &[]),
                Value::Int(number) => field(1, &number.to_le_bytes()),
                // SQLite does not keep the sign of a zero.
                Value::Real(number) => field(2, &(number + 0.0).to_le_bytes()),
                Value::Text(text) => field(3, text.as_bytes()),
                Value::Blob(bytes) => field(4, bytes),
            }
        }
        let digest: [u8; 32] = hash.finalize().into();
        self.sum = digest
            .as_chunks()
            .0
            .iter()
            .fold(self.sum, |sum, half| sum.wrapping_add(u128::from_le_bytes(*half)));
        self.rows += 1;
    }
}
