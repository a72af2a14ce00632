//! One store in PostgreSQL, as one server sees it.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::locks::Locks;
use super::pgvector::Pgvector;
use super::pool::Pool;
use super::transaction::{MAINTENANCE_TIMEOUT, PostgresTransaction, SET_IDLE_TIMEOUT};
use super::url::PostgresUrl;
use super::{migrate, tls};
use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::model::Lock;
use crate::schema::{Migration, TABLES};
use crate::sql::{Backend, LOCK_TIMEOUT, Transaction, params};

/// How long to wait for a database server that says that it is starting.
const START_TIMEOUT: Duration = Duration::from_secs(30);

/// Bookkeeping waits this long for a row, which is well before PostgreSQL looks for a deadlock.
const BOOKKEEPING_TIMEOUT: Duration = Duration::from_millis(200);

pub(crate) struct Postgres {
    pool: Pool,
    /// The name is quoted for SQL.
    schema: String,
    pgvector: Pgvector,
    /// In `pg_stat_activity`, the connections of all this store's servers start with this name.
    store_name: String,
    /// This follows `store_name`, and tells this server from the others.
    server_name: String,
    locks: Locks,
}

impl Postgres {
    pub(crate) fn open(
        url: &PostgresUrl,
        key: Option<&Key>,
        migrations: &[Migration],
    ) -> Result<Self> {
        let mut config = (*url.config).clone();
        let options = config.get_options().unwrap_or_default().to_owned();
        let store_name = format!("lorekeep-{}-", hex::encode(&Sha256::digest(&options)[..3]));
        let server_name = format!("{:x}", RandomState::new().hash_one(0));
        let given =
            config.get_application_name().map(|name| format!(" {name}")).unwrap_or_default();
        config.application_name(format!("{store_name}{server_name}{given}"));
        let pool = Pool::new(config, tls::connector(&url.tls)?, url.pool_size);
        let deadline = Instant::now() + START_TIMEOUT;
        let (schema, lock_key, pgvector) = loop {
            match migrate::run(&pool, options.contains("search_path"), key, migrations) {
                Err(StoreError::Starting) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(200))
                }
                outcome => break outcome?,
            }
        };
        let locks = Locks::new(lock_key, url.pool_size, &store_name, &server_name);
        Ok(Self { pool, schema, pgvector, store_name, server_name, locks })
    }

    /// Settings are local to the transaction, so that a pooler may share the connection.
    fn begin_sql(&self, mode: &str) -> String {
        format!(
            "BEGIN ISOLATION LEVEL {mode}; SET LOCAL search_path = {}, {}; SET LOCAL jit = off;",
            self.schema, self.pgvector.schema
        )
    }
}

impl Backend for Postgres {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>> {
        let connection = self.pool.take(&self.begin_sql("REPEATABLE READ READ ONLY"))?;
        Ok(Box::new(PostgresTransaction::new(connection, &self.pgvector, None)))
    }

    fn begin_write(&self, lock: Lock) -> Result<Box<dyn Transaction + '_>> {
        let deadline = Instant::now() + LOCK_TIMEOUT;
        let held = self.locks.hold(lock, deadline)?;
        let row_timeout =
            if lock.is_for_bookkeeping() { BOOKKEEPING_TIMEOUT } else { LOCK_TIMEOUT };
        // An acknowledged write is on disk, whatever the database's default.
        let begin_sql = format!(
            "{} SET LOCAL lock_timeout = {}; {SET_IDLE_TIMEOUT};
             SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
            self.begin_sql("READ COMMITTED"),
            row_timeout.as_millis()
        );
        let connection = self.pool.take(&begin_sql)?;
        let transaction = PostgresTransaction::new(connection, &self.pgvector, Some(held));
        transaction.take_locks(deadline)?;
        // Another server may have been upgraded since this one started.
        migrate::supported_format(&transaction)?;
        Ok(Box::new(transaction))
    }

    /// PostgreSQL makes checkpoints in processes of its own.
    fn checkpoint_if_due(&self) -> Result<()> {
        Ok(())
    }

    /// A deleted row stays in its page until the table is vacuumed.
    fn scrub(&self) -> Result<()> {
        let tables = TABLES.iter().map(|(name, _)| *name).chain(["live_chunks", "signs"]);
        let tables = tables.map(|name| format!("{}.{name}", self.schema)).join(", ");
        let vacuum = format!("VACUUM (ANALYZE, INDEX_CLEANUP ON) {tables}");
        self.pool.take("")?.script(&vacuum, MAINTENANCE_TIMEOUT)
    }

    /// PostgreSQL checks each page as it reads it.
    fn check_pages(&self) -> Result<()> {
        Ok(())
    }

    fn is_shared(&self) -> bool {
        true
    }

    /// A pooler's idle connection keeps the name of its last user, who may be long gone, so behind one
    /// only those at work count. A pooler gives itself away by setting our name after it has connected.
    fn other_servers(&self) -> Result<u64> {
        self.begin_read()?.value(
            "SELECT COUNT(DISTINCT application_name) FROM pg_stat_activity
             WHERE datname = current_database() AND starts_with(application_name, ?1) AND NOT starts_with(application_name, ?1 || ?2)
               AND (state <> 'idle' OR (SELECT source FROM pg_settings WHERE name = 'application_name') = 'client')",
            params![self.store_name.as_str(), self.server_name.as_str()],
        )
    }
}
