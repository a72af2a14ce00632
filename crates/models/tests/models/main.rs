#![allow(clippy::unwrap_used)]

mod download;
mod local;
