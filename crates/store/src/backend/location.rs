//! Where a store is kept, which decides its backend and how it is encrypted.

use std::fmt;
use std::path::PathBuf;

use super::postgres::{Postgres, PostgresUrl};
use super::sqlite::Sqlite;
use crate::encryption::{Codec, Key};
use crate::error::Result;
use crate::schema::Migration;
use crate::sql::Backend;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    /// Whoever opens the file must be its only writer, because part of the index is held in memory.
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

impl Location {
    /// SQLite encrypts its own pages. For PostgreSQL, the codec encrypts each value.
    pub(crate) fn connect(
        &self,
        key: Option<&Key>,
        migrations: &[Migration],
    ) -> Result<(Box<dyn Backend>, Codec)> {
        Ok(match self {
            Self::Sqlite(path) => {
                (Box::new(Sqlite::open(path, key, migrations)?), Codec::new(None))
            }
            Self::Postgres(url) => {
                (Box::new(Postgres::open(url, key, migrations)?), Codec::new(key))
            }
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => write!(f, "PostgreSQL at {url}"),
        }
    }
}
