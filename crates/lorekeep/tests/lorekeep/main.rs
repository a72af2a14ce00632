//! The real binary, driven as its users drive it.
#![allow(clippy::unwrap_used)]

mod backups;
mod bridge;
mod browsers;
mod budgets;
mod chatgpt;
mod cli;
mod code;
mod commands;
mod config;
mod control;
mod conversations;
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
mod importing;
mod init;
mod insights;
mod links;
mod mcp;
mod mirrors;
mod moments;
mod moving;
mod names;
mod oauth;
mod offline;
mod principals;
mod profiles;
mod provenance;
mod purge;
mod replicas;
mod reports;
mod resources;
mod rest;
mod retries;
// On Windows, some agents' folders are the real user's, whatever the environment says.
#[cfg(unix)]
mod setup;
mod snapshots;
mod support;
mod surface;
mod teams;
mod time_zones;
mod transfer;
mod workspaces;
