//! Whole tables as plain rows, whatever the database and its key.

use sha2::{Digest, Sha256};

use crate::settings::OWN_SETTINGS;
use crate::sql::{OwnedValue, Value};
use crate::{Reader, Result, Writer};

const PAGE: usize = 400;

pub(crate) type Rows = Vec<Vec<OwnedValue>>;

/// Of the rows of one table, whatever their order.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Checksum {
    pub(crate) rows: u64,
    pub(crate) sum: u128,
}

impl Reader<'_> {
    /// In the order of `key`. A table that this store's format lacks has no rows.
    pub(crate) fn each_page(
        &self,
        table: &str,
        key: &str,
        mut visit: impl FnMut(Rows) -> Result<()>,
    ) -> Result<Checksum> {
        let (mut checksum, mut after) = (Checksum::default(), Vec::new());
        let (columns, key_columns) = (self.sql.columns(table)?, key.split(',').count());
        while !columns.is_empty() {
            let start = if after.is_empty() {
                String::new()
            } else {
                format!("WHERE ({key}) > {}", placeholders(0, key_columns))
            };
            let query =
                format!("SELECT {key}, t.* FROM {table} t {start} ORDER BY {key} LIMIT {PAGE}");
            let params: Vec<_> = after.iter().map(OwnedValue::borrowed).collect();
            let mut page: Rows = self
                .sql
                .all(&query, &params, |row| Ok(row.0.copied().map(OwnedValue::from).collect()))?;
            let Some(last) = page.last() else { break };
            after = last[..key_columns].to_vec();
            let is_own = |row: &[OwnedValue]| matches!(&row[0], OwnedValue::Text(name) if OWN_SETTINGS.contains(&name.as_str()));
            page.retain(|row| table != "settings" || !is_own(row));
            for row in &mut page {
                row.drain(..key_columns);
                columns
                    .iter()
                    .zip(&mut *row)
                    .try_for_each(|(column, value)| self.codec.decode(column, value))?;
                checksum.add(row);
            }
            visit(page)?;
        }
        Ok(checksum)
    }
}

impl Writer<'_> {
    pub(crate) fn insert_rows(&self, table: &str, mut rows: Rows) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let columns = self.sql.columns(table)?;
        for row in &mut rows {
            columns
                .iter()
                .zip(row)
                .try_for_each(|(column, value)| self.codec.encode(column, value))?;
        }
        let tuples: Vec<_> =
            (0..rows.len()).map(|row| placeholders(row * columns.len(), columns.len())).collect();
        let values: Vec<_> = rows.iter().flatten().map(OwnedValue::borrowed).collect();
        self.sql.execute(&format!("INSERT INTO {table} VALUES {}", tuples.join(", ")), &values)
    }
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
