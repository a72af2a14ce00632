#![allow(clippy::unwrap_used)]

mod access;
mod embedding;
mod fixture;
mod projects;
mod recall;
mod remember;
