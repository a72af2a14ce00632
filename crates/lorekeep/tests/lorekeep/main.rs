//! The real binary, driven as its users drive it.
#![allow(clippy::unwrap_used)]

mod backups;
mod bridge;
mod budgets;
mod cli;
mod commands;
mod config;
mod daemon;
mod docs;
mod durability;
mod embedders;
mod encryption;
mod exposure;
mod guards;
mod insights;
mod mcp;
mod oauth;
mod principals;
mod provenance;
mod purge;
mod replicas;
mod resources;
mod rest;
mod support;
mod transfer;
