#![allow(clippy::unwrap_used)]

mod access;
mod aging;
mod beliefs;
mod bulk;
mod calls;
mod conflicts;
mod embedding;
mod fixture;
mod graph;
mod history;
mod llm;
mod maintenance;
mod model;
mod paths;
mod projects;
mod providers;
mod ranking;
mod recall;
mod reflections;
mod remember;
mod replicas;
mod sessions;
mod updates;
mod year;
