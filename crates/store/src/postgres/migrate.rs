//! Checks the server, and brings the schema up to date. Servers that start together take turns.

use super::pgvector::Pgvector;
use super::transaction::PostgresTransaction;
use super::{Postgres, UNLESS_HUNG};
use crate::schema::{FORMAT, Migration};
use crate::sql::{Transaction, params};
use crate::{Result, StoreError};

const OLDEST_SERVER: i64 = 15;
/// The first half of our advisory locks' keys.
const LOCKS: i32 = i32::from_be_bytes(*b"lore");

/// Returns the store's schema, quoted. Its tables have a schema of their own,
/// as other programs' may have the same names, unless the URL sets a search path.
pub(super) fn run(
    store: &Postgres,
    has_search_path: bool,
    migrations: &[Migration],
) -> Result<(String, Pgvector)> {
    let transaction = PostgresTransaction::begin(
        store,
        &format!("BEGIN ISOLATION LEVEL READ COMMITTED; {UNLESS_HUNG}"),
        None,
    )?
    .patient();
    let sql: &dyn Transaction = &transaction;
    let text = |query: &str| sql.optional(query, &[], |mut row| Ok(row.text()?.to_owned()));
    check_server(sql.one(
        "SELECT CAST(current_setting('server_version_num') AS BIGINT)",
        &[],
        |mut row| row.int(),
    )?)?;
    if sql.count(&format!("SELECT CAST(pg_try_advisory_xact_lock({LOCKS}, 0) AS INTEGER)"), &[])?
        == 0
    {
        tracing::info!("waiting for another server that is starting on this database");
        sql.execute(&format!("SELECT pg_advisory_xact_lock({LOCKS}, 0)"), &[])?;
    }

    let schema = match has_search_path {
        true => text("SELECT quote_ident(current_schema()) WHERE current_schema() IS NOT NULL")?,
        false => Some("lorekeep".to_owned()),
    };
    let schema = schema.ok_or_else(|| {
        StoreError::Refused("no schema of the URL's search_path exists. Create one".to_owned())
    })?;
    let pgvector = Pgvector::find(sql, &schema)?;
    transaction.script(&format!("SET LOCAL search_path = {schema}"))?;
    let exists = |test: &str, name: &str| {
        sql.count(&format!("SELECT COUNT({test}(?1))"), params![name]).map(|count| count > 0)
    };
    let create = |what: String| {
        transaction.script(&what).map_err(|error| match error {
            StoreError::Refused(cause) => StoreError::Refused(format!(
                "{cause}. Make the user the database's owner, or that of a schema named {schema}"
            )),
            other => other,
        })
    };
    if !exists("to_regnamespace", &schema)? {
        create(format!("CREATE SCHEMA {schema}"))?;
    }
    if !exists("to_regclass", &format!("{schema}.lorekeep_format"))? {
        create("CREATE TABLE lorekeep_format (version BIGINT PRIMARY KEY)".to_owned())?;
    }
    let applied = format(sql)?;
    for (version, migration) in (1..).zip(migrations).filter(|(version, _)| *version > applied) {
        lock_writes(sql, &schema)?;
        create(migration.for_postgres())?;
        sql.execute("INSERT INTO lorekeep_format VALUES (?1)", params![version])?;
        tracing::info!(version, "migrated the database");
    }
    Box::new(transaction).commit()?;
    Ok((schema, pgvector))
}

/// Until the transaction ends.
pub(super) fn lock_writes(sql: &dyn Transaction, schema: &str) -> Result<()> {
    sql.execute(&format!("SELECT pg_advisory_xact_lock({LOCKS}, hashtext(?1))"), params![schema])
}

/// Fails for one that is too new.
pub(super) fn format(sql: &dyn Transaction) -> Result<i64> {
    match sql
        .one("SELECT COALESCE(MAX(version), 0) FROM lorekeep_format", &[], |mut row| row.int())?
    {
        found if found > FORMAT => Err(StoreError::Newer { found, supported: FORMAT }),
        found => Ok(found),
    }
}

/// Takes its `server_version_num`.
fn check_server(version: i64) -> Result<()> {
    match version / 10_000 {
        major if major < OLDEST_SERVER => Err(StoreError::Refused(format!(
            "the server is PostgreSQL {major}, and {OLDEST_SERVER} or later is needed. Upgrade it"
        ))),
        _ => Ok(()),
    }
}

#[test]
fn a_server_before_15_is_refused_by_its_version() {
    assert!(
        check_server(140_013)
            .is_err_and(|error| error.to_string().contains("PostgreSQL 14, and 15"))
    );
    assert!(check_server(150_000).is_ok());
}
