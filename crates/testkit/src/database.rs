//! Stores for tests, on whichever database the suite is being run against.
//!
//! `scripts/test` sets `TEST_DATABASE_URL`, and for its second run `TEST_BACKEND=postgres`.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use lorekeep_store::Location;
use tempfile::TempDir;
use tokio_postgres::{NoTls, SimpleQueryMessage};

/// An empty place for a store, which is removed when this is dropped.
pub enum TestDatabase {
    Sqlite(TempDir),
    /// A schema in the database for tests.
    Postgres(String),
}

impl Default for TestDatabase {
    fn default() -> Self {
        match std::env::var("TEST_BACKEND").as_deref() {
            Ok("postgres") => Self::postgres(),
            Ok("sqlite") | Err(_) => Self::sqlite(),
            Ok(other) => panic!("TEST_BACKEND must be sqlite or postgres, not {other}"),
        }
    }
}

impl TestDatabase {
    pub fn sqlite() -> Self {
        Self::Sqlite(tempfile::tempdir().unwrap())
    }

    pub fn postgres() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos();
        let schema = format!("lorekeep_test_{nanos}_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        run_sql(&shared_url(), &format!("CREATE SCHEMA {schema}"));
        Self::Postgres(schema)
    }

    pub fn url(&self) -> String {
        match self {
            Self::Sqlite(dir) => format!("sqlite:{}", dir.path().join("test.db").display()),
            Self::Postgres(schema) => {
                let url = shared_url();
                let separator = if url.contains('?') { '&' } else { '?' };
                format!("{url}{separator}options=-csearch_path%3D{schema}")
            }
        }
    }

    pub fn location(&self) -> Location {
        match self {
            Self::Sqlite(dir) => Location::Sqlite(dir.path().join("test.db")),
            Self::Postgres(_) => Location::Postgres(self.url().parse().unwrap()),
        }
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Self::Postgres(schema) = self {
            // A deadlock with background work that is winding down must not fail a test.
            _ = try_sql(&shared_url(), &format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}

fn shared_url() -> String {
    std::env::var("TEST_DATABASE_URL").expect("TEST_DATABASE_URL is not set; scripts/test sets it")
}

/// The first value that it selects, as text.
#[track_caller]
pub fn run_sql(url: &str, sql: &str) -> Option<String> {
    try_sql(url, sql).unwrap()
}

fn try_sql(url: &str, sql: &str) -> Result<Option<String>, tokio_postgres::Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await?;
        tokio::spawn(connection);
        Ok(client.simple_query(sql).await?.iter().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
            _ => None,
        }))
    })
}
