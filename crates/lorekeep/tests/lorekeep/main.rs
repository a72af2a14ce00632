//! The real binary, driven as its users drive it.
#![allow(clippy::unwrap_used)]

mod backups;
mod bridge;
mod browsers;
mod budgets;
mod cli;
mod commands;
mod config;
mod daemon;
mod docs;
mod doctor;
mod durability;
mod embedders;
mod encryption;
mod exposure;
mod formats;
mod guards;
mod hooks;
mod insights;
mod mcp;
mod moving;
mod names;
mod oauth;
mod principals;
mod profiles;
mod provenance;
mod purge;
mod replicas;
mod resources;
mod rest;
mod retries;
mod setup;
mod snapshots;
mod support;
mod surface;
mod transfer;
