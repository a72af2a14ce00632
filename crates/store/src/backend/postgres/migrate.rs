//! Checks the server, and brings the schema up to date. Servers that start together take turns.

use super::locks::NAMESPACE;
use super::pgvector::Pgvector;
use super::pool::Pool;
use super::term_keys;
use super::transaction::{MAINTENANCE_TIMEOUT, PostgresTransaction, SET_IDLE_TIMEOUT};
use crate::encryption::{FIRST_FF1_FORMAT, Key};
use crate::error::{Result, StoreError};
use crate::schema::{self, FORMAT, Migration};
use crate::sql::{Transaction, params};

const MIN_SERVER_VERSION: i64 = 15;

/// Returns the store's schema, quoted, and the key of its lock. Its tables have a schema of their own,
/// as other programs' may have the same names, unless the URL sets a search path.
pub(super) fn run(
    pool: &Pool,
    has_search_path: bool,
    key: Option<&Key>,
    migrations: &[Migration],
) -> Result<(String, i32, Pgvector)> {
    let connection =
        pool.take(&format!("BEGIN ISOLATION LEVEL READ COMMITTED; {SET_IDLE_TIMEOUT}"))?;
    // A migration adds no vectors, so its transaction needs to know nothing of the extension.
    let unknown = Pgvector::default();
    let mut transaction = PostgresTransaction::new(connection, &unknown, None);
    transaction.timeout = MAINTENANCE_TIMEOUT;
    let sql: &dyn Transaction = &transaction;
    check_server(sql.value("SELECT CAST(current_setting('server_version_num') AS BIGINT)", &[])?)?;
    let try_lock = format!("SELECT CAST(pg_try_advisory_xact_lock({NAMESPACE}, 0) AS INTEGER)");
    if !sql.value::<bool>(&try_lock, &[])? {
        tracing::info!("waiting for another server that is starting on this database");
        sql.execute(&format!("SELECT pg_advisory_xact_lock({NAMESPACE}, 0)"), &[])?;
    }

    let schema = match has_search_path {
        true => sql.value("SELECT quote_ident(current_schema())", &[])?,
        false => Some("lorekeep".to_owned()),
    };
    let schema = schema.ok_or_else(|| {
        StoreError::Refused("no schema of the URL's search_path exists. Create one".to_owned())
    })?;
    let pgvector = Pgvector::find(sql, &schema)?;
    transaction.script(&format!("SET LOCAL search_path = {schema}"))?;
    let exists = |lookup: &str, name: &str| {
        sql.value::<bool>(&format!("SELECT COUNT({lookup}(?1))"), params![name])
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
    let lock_key = sql.value("SELECT CAST(hashtext(?1) AS BIGINT)", params![schema.as_str()])?;
    let applied = supported_format(sql)?;
    for (version, migration) in (1..).zip(migrations).filter(|(version, _)| *version > applied) {
        sql.execute(
            &format!("SELECT pg_advisory_xact_lock({NAMESPACE}, CAST({lock_key} AS int))"),
            &[],
        )?;
        create(migration.for_postgres())?;
        if version == FIRST_FF1_FORMAT {
            term_keys::upgrade(sql, key)?;
        }
        sql.execute("INSERT INTO lorekeep_format VALUES (?1)", params![version])?;
        tracing::info!(version, "migrated the database");
    }
    Box::new(transaction).commit()?;
    Ok((schema, lock_key, pgvector))
}

/// Fails if the format is too new.
pub(super) fn supported_format(sql: &dyn Transaction) -> Result<i64> {
    match schema::format(sql)? {
        found if found > FORMAT => Err(StoreError::Newer { found, supported: FORMAT }),
        found => Ok(found),
    }
}

/// `version` is PostgreSQL's `server_version_num`.
fn check_server(version: i64) -> Result<()> {
    match version / 10_000 {
        major if major < MIN_SERVER_VERSION => Err(StoreError::Refused(format!(
            "the server is PostgreSQL {major}, and {MIN_SERVER_VERSION} or later is needed. Upgrade it"
        ))),
        _ => Ok(()),
    }
}

#[test]
fn a_server_before_15_is_refused_by_its_version() {
    let refusal = check_server(140_013).unwrap_err().to_string();
    assert!(refusal.contains("PostgreSQL 14, and 15"));
    assert!(check_server(150_000).is_ok());
}
