//! The real binary, driven as its users drive it.
#![allow(clippy::unwrap_used)]

mod bridge;
mod budgets;
mod cli;
mod commands;
mod config;
mod daemon;
mod docs;
mod durability;
mod embedders;
mod guards;
mod insights;
mod mcp;
mod provenance;
mod purge;
mod replicas;
mod resources;
mod rest;
mod support;
