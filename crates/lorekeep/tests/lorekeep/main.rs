//! The real binary, driven as its users drive it.
#![allow(clippy::unwrap_used)]

mod bridge;
mod cli;
mod config;
mod daemon;
mod docs;
mod durability;
mod embedders;
mod guards;
mod mcp;
mod rest;
mod support;
