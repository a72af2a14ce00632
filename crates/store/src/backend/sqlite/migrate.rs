//! Brings a database's schema up to date, and refuses one that we cannot safely read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::connection::connect;
use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::schema::{FORMAT, Migration};

/// Opens the file read-only, since even closing a writable connection would fold its log into it.
pub(super) fn check(path: &Path, key: Option<&Key>) -> Result<()> {
    let mut header = [0; 16];
    if File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_err() {
        return Ok(());
    }
    let is_plain = header == *b"SQLite format 3\0";
    let connection = connect(path, key.filter(|_| !is_plain), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    match (version(&connection), is_plain, key) {
        (Err(StoreError::Foreign), false, None) => Err(StoreError::KeyMissing),
        (Err(StoreError::Foreign), false, Some(_)) => Err(StoreError::KeyWrong),
        (Ok(_), true, Some(_)) => Err(StoreError::NotEncrypted),
        (outcome, ..) => outcome.map(drop),
    }
}

pub(super) fn run(connection: &mut Connection, migrations: &[Migration]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let applied = version(&transaction)?;
    // The format is kept in a table, since an encrypted copy of a database loses `user_version`.
    transaction.execute_batch(
        "CREATE TABLE IF NOT EXISTS lorekeep_format (version INTEGER PRIMARY KEY) STRICT",
    )?;
    for (version, migration) in (1..).zip(migrations).filter(|(version, _)| *version > applied) {
        transaction.execute_batch(&migration.for_sqlite())?;
        transaction.execute("INSERT INTO lorekeep_format VALUES (?1)", [version])?;
        tracing::debug!(version, "migrated the database");
    }
    Ok(transaction.commit()?)
}

fn version(connection: &Connection) -> Result<i64> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    if number("SELECT COUNT(*) FROM sqlite_schema")? == 0 {
        return Ok(0);
    }
    if number("SELECT COUNT(*) FROM sqlite_schema WHERE name = 'lorekeep_format'")? == 0 {
        return Err(StoreError::Foreign);
    }
    let found = number("SELECT COALESCE(MAX(version), 0) FROM lorekeep_format")?;
    if found > FORMAT {
        return Err(StoreError::Newer { found, supported: FORMAT });
    }
    Ok(found)
}
