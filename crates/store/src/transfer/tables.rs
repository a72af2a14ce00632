//! Reads and writes whole tables as plain rows, whatever the database and its key.

use itertools::Itertools;
use lorekeep_search::text::Term;
use sha2::{Digest, Sha256};

use crate::encryption::{Codec, LookupKey};
use crate::error::{Result, StoreError};
use crate::schema::{self, UNCOPIED_SETTINGS};
use crate::sql::{OwnedValue, Value};
use crate::transaction::{Reader, Writer};

const PAGE_ROWS: usize = 400;

/// Each row has its values in the order of the table's columns, as they would be with no encryption.
type Rows = Vec<Vec<OwnedValue>>;

/// A table's checksum does not depend on the order of its rows.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Checksum {
    pub(super) rows: u64,
    pub(super) sum: u128,
}

impl Reader<'_> {
    /// Visits rows in the order of the primary `key`. A table that the store's format lacks has none.
    pub(super) fn each_page(
        &self,
        table: &str,
        key: &str,
        mut visit: impl FnMut(Rows) -> Result<()>,
    ) -> Result<Checksum> {
        let (columns, mut checksum) = (self.sql.column_names(table)?, Checksum::default());
        // Another server may migrate the store at any time, so its format is read in this snapshot.
        let decrypt = Direction::Decrypt { format: schema::format(self.sql)? };
        let mut last_key = Vec::<OwnedValue>::new();
        while !columns.is_empty() {
            let start = match last_key.len() {
                0 => String::new(),
                count => format!("WHERE ({key}) > {}", placeholders(0, count)),
            };
            let select = format!("SELECT * FROM {table} {start} ORDER BY {key} LIMIT {PAGE_ROWS}");
            let after = std::mem::take(&mut last_key);
            let params = after.iter().map(OwnedValue::borrowed).collect_vec();
            let mut page = Rows::new();
            self.sql.for_each(&select, &params, &mut |row| {
                last_key = key.split(", ").map(|column| row.get(column)).collect::<Result<_>>()?;
                if table != "settings" || !UNCOPIED_SETTINGS.contains(&row.get("name")?) {
                    let plain = |column| convert(self.codec, decrypt, column, row.get(column)?);
                    page.push(columns.iter().map(String::as_str).map(plain).try_collect()?);
                }
                Ok(())
            })?;
            if last_key.is_empty() {
                break;
            }
            page.iter().for_each(|row| checksum.add(row));
            visit(page)?;
        }
        Ok(checksum)
    }
}

impl Writer<'_> {
    pub(super) fn insert_rows(&self, table: &str, rows: Rows) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let columns = self.sql.column_names(table)?;
        let tuple = |row| placeholders(row * columns.len(), columns.len());
        let tuples = (0..rows.len()).map(tuple).join(", ");
        let cells = rows.into_iter().flat_map(|row| columns.iter().zip(row));
        let values: Vec<_> = cells
            .map(|(column, value)| convert(self.codec, Direction::Encrypt, column, value))
            .try_collect()?;
        let params: Vec<_> = values.iter().map(OwnedValue::borrowed).collect();
        self.sql.execute(&format!("INSERT INTO {table} VALUES {tuples}"), &params)
    }
}

fn placeholders(before: usize, count: usize) -> String {
    format!("({})", (1..=count).map(|n| format!("?{}", before + n)).join(", "))
}

#[derive(Clone, Copy)]
enum Direction {
    Encrypt,
    Decrypt { format: i64 },
}

/// A column's name tells how it is encrypted, so that a copy needs no list of columns. One that ends in
/// `key` is a term or a look-up key. One that ends in `hash` is of something too random to guess, and is
/// stored as it is. Any other blob is sealed.
fn convert(codec: &Codec, way: Direction, column: &str, value: OwnedValue) -> Result<OwnedValue> {
    use Direction::{Decrypt, Encrypt};
    use OwnedValue::{Blob, Int};
    Ok(match (way, column.rsplit('_').next(), value) {
        (_, suffix, value) if codec.is_plain() || suffix == Some("hash") => value,
        (Encrypt, Some("key"), Int(term)) => Int(codec.term_key(Term(term.cast_unsigned()))),
        (Decrypt { format }, Some("key"), Int(key)) => {
            Int(codec.plain_term(key, format).0.cast_signed())
        }
        (Encrypt, Some("key"), Blob(key)) => Blob(codec.stored_key(lookup_key(key)?).into()),
        (Decrypt { .. }, Some("key"), Blob(key)) => Blob(codec.plain_key(lookup_key(key)?).into()),
        (Encrypt, _, Blob(plain)) => Blob(codec.seal(plain)),
        (Decrypt { .. }, _, Blob(sealed)) => Blob(codec.open(&sealed)?),
        (_, _, value) => value,
    })
}

fn lookup_key(bytes: Vec<u8>) -> Result<LookupKey> {
    bytes.try_into().map_err(|_| StoreError::Damaged("a key"))
}

impl Checksum {
    fn add(&mut self, row: &[OwnedValue]) {
        let mut hash = Sha256::new();
        let mut field = |tag: u8, bytes: &[u8]| {
            hash.update([tag]);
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
                Value::Ints(_) => unreachable!("a list is never read from a row"),
            }
        }
        let digest: [u8; 32] = hash.finalize().into();
        for half in digest.as_chunks().0 {
            self.sum = self.sum.wrapping_add(u128::from_le_bytes(*half));
        }
        self.rows += 1;
    }
}
