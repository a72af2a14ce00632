#![allow(clippy::unwrap_used)]

mod access;
mod bulk;
mod calls;
mod conflicts;
mod embedding;
mod fixture;
mod graph;
mod history;
mod model;
mod paths;
mod projects;
mod providers;
mod ranking;
mod recall;
mod remember;
mod replicas;
mod sessions;
mod updates;
