#![allow(clippy::unwrap_used)]

mod access;
mod embedding;
mod fixture;
mod projects;
mod providers;
mod ranking;
mod recall;
mod remember;
mod updates;
