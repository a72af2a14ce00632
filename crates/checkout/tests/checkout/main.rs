//! Ties and checks, on repositories that the real git has made.
#![allow(clippy::unwrap_used)]

mod branches;
mod clones;
mod dates;
mod files;
mod fixture;
mod naming;
mod random;
mod symbols;
