//! The real server and a plain model of it take the same random operations, while the server is
//! killed and its writes fail. They must agree on every reply, and on all that is stored.
//!
//! CONTRIBUTING.md says how to run this for longer, and how a feature joins it.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod checks;
mod client;
mod faults;
mod generator;
mod operations;
mod plain;
mod plan;
mod runner;
mod server;
mod tenant;
mod totals;

use lorekeep_testkit::TestDatabase;

use crate::plan::Plan;

#[test]
fn the_server_agrees_with_the_model_on_sqlite() {
    runner::run(&Plan::from_environment(), TestDatabase::sqlite);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_server_agrees_with_the_model_on_postgres() {
    runner::run(&Plan::from_environment(), TestDatabase::postgres);
}
