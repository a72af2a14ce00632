//! Linked folders: memories that follow files.
//!
//! A `sync` compares a `scan` of the folder with the `state` that the last one left, finds `renames`,
//! and sends what differs through `memories`. All of it runs where the files are, so the server may be remote.

mod memories;
mod registry;
mod renames;
mod report;
mod scan;
mod state;
mod sync;
mod watch;

pub(crate) use registry::Link;
pub(crate) use report::Report;
pub(crate) use sync::{Choices, sync};
pub(crate) use watch::{watch, watch_in_background};
