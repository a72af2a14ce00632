//! The shared backend: PostgreSQL with pgvector, under any number of servers.
//!
//! Writes take turns under one lock in the database, as they do in SQLite, so that the engine's
//! checks hold on both. Nothing is cached in a server, so each sees the others' writes at once.

mod candidates;
mod connection;
mod migrate;
mod pgvector;
mod pool;
mod tls;
mod transaction;
mod url;
mod values;

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::schema::{Migration, TABLES};
use crate::sql::{Backend, LOCK_PATIENCE, Transaction, params};
use crate::{Result, StoreError};
use pgvector::Pgvector;
use pool::Pool;
use transaction::PostgresTransaction;
pub use url::PostgresUrl;

/// For a server that says that it is starting.
const START_PATIENCE: Duration = Duration::from_secs(30);
/// For what may take as long as the store is large.
const ALL_PATIENCE: Duration = Duration::from_secs(7 * 24 * 3600);

/// A server that hangs while it holds a lock loses it.
const UNLESS_HUNG: &str = "SET LOCAL idle_in_transaction_session_timeout = '15s'";

pub(crate) struct Postgres {
    pool: Pool,
    /// Quoted for SQL.
    schema: String,
    pgvector: Pgvector,
    /// What this store's connections are called in `pg_stat_activity`: what all servers of one
    /// store share, and then what tells this one apart.
    name: (String, String),
    /// So that only one connection of each server waits for the lock in the database.
    writer: Mutex<()>,
    /// The widths of vectors that are known to have their index.
    indexed: Mutex<Vec<usize>>,
}

impl Postgres {
    pub(crate) fn open(url: &PostgresUrl, migrations: &[Migration]) -> Result<Self> {
        let mut config = (*url.config).clone();
        let options = config.get_options().unwrap_or_default().to_owned();
        let digest = Sha256::digest(&options);
        let name = (
            format!("lorekeep-{:02x}{:02x}{:02x}-", digest[0], digest[1], digest[2]),
            format!("{:x}", RandomState::new().hash_one(0)),
        );
        let theirs =
            config.get_application_name().map(|name| format!(" {name}")).unwrap_or_default();
        config.application_name(format!("{}{}{theirs}", name.0, name.1));
        let mut store = Self {
            pool: Pool::new(config, tls::connector(&url.tls)?, url.pool_size),
            schema: String::new(),
            pgvector: Pgvector::default(),
            name,
            writer: Mutex::default(),
            indexed: Mutex::default(),
        };
        let deadline = Instant::now() + START_PATIENCE;
        (store.schema, store.pgvector) = loop {
            match migrate::run(&store, options.contains("search_path"), migrations) {
                Err(StoreError::Starting) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(200))
                }
                outcome => break outcome?,
            }
        };
        Ok(store)
    }

    /// Settings are local to the transaction, so that a pooler may share the connection.
    fn opening(&self, mode: &str) -> String {
        format!(
            "BEGIN ISOLATION LEVEL {mode}; SET LOCAL search_path = {}, {}; SET LOCAL jit = off;",
            self.schema, self.pgvector.schema
        )
    }
}

impl Backend for Postgres {
    fn begin_read(&self) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(PostgresTransaction::begin(
            self,
            &self.opening("REPEATABLE READ READ ONLY"),
            None,
        )?))
    }

    fn begin_write(&self) -> Result<Box<dyn Transaction + '_>> {
        let deadline = Instant::now() + LOCK_PATIENCE;
        let turn = self.writer.try_lock_until(deadline).ok_or(StoreError::Busy)?;
        // An acknowledged write is on disk, whatever the database's default.
        let opening = format!(
            "{} SET LOCAL lock_timeout = {}; {UNLESS_HUNG};
             SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
            self.opening("READ COMMITTED"),
            deadline.saturating_duration_since(Instant::now()).as_millis().max(1)
        );
        let sql: Box<dyn Transaction> =
            Box::new(PostgresTransaction::begin(self, &opening, Some(turn))?);
        migrate::lock_writes(sql.as_ref(), &self.schema)?;
        // Another server may have been upgraded since this one started.
        migrate::format(sql.as_ref())?;
        Ok(sql)
    }

    /// The server has processes of its own for that.
    fn checkpoint_if_due(&self) -> Result<()> {
        Ok(())
    }

    /// A deleted row stays in its page until the table is vacuumed.
    fn scrub(&self) -> Result<()> {
        let tables = TABLES.iter().map(|(name, _)| *name).chain(["live_chunks", "signs"]);
        let tables: Vec<_> = tables.map(|name| format!("{}.{name}", self.schema)).collect();
        self.pool.take("")?.script(
            &format!("VACUUM (ANALYZE, INDEX_CLEANUP ON) {}", tables.join(", ")),
            ALL_PATIENCE,
        )
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn other_servers(&self) -> Result<u64> {
        self.begin_read()?.count(
            "SELECT COUNT(DISTINCT application_name) FROM pg_stat_activity
             WHERE datname = current_database() AND starts_with(application_name, ?1) AND NOT starts_with(application_name, ?1 || ?2)",
            params![self.name.0.as_str(), self.name.1.as_str()],
        )
    }
}
