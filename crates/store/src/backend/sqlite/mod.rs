//! The embedded backend: one writing connection, and as many reading ones as are needed.
//!
//! `database` is the backend, `connection` opens and pools connections, `transaction` runs on one, and
//! `migrate` checks and upgrades the file. Candidates come from `postings`, which is on disk, and from
//! `chunk_table` and `signs`, which are in memory.

mod chunk_table;
mod connection;
mod database;
mod migrate;
mod postings;
mod signs;
mod transaction;
mod write_connection;

pub(super) use database::Sqlite;
