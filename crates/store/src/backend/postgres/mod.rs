//! The shared backend: PostgreSQL with pgvector, under any number of servers.
//!
//! Writes take turns under one lock in the database, as they do in SQLite, so that the engine's
//! checks hold on both. Nothing is cached in a server, so each sees the others' writes at once.
//!
//! `database` is the backend, and `migrate` checks and upgrades it, with `term_keys`. A `transaction`
//! runs on a `connection` from the `pool`, which is set up by `url` and `tls`; `values` converts for the
//! driver. `candidates` and `pgvector` are the indexes.

mod candidates;
mod connection;
mod database;
mod locks;
mod migrate;
mod pgvector;
mod pool;
mod term_keys;
mod tls;
mod transaction;
mod url;
mod values;

pub(super) use database::Postgres;
pub use url::PostgresUrl;
