//! Linked folders: memories that follow files, and mirrors, whose files follow the memories too.
//!
//! A `sync` compares a `scan` of the folder with what the last one recorded. For a folder that is only read,
//! `follow` finds `renames` and sends what differs from its `state` through `memories`. A `mirror` goes both
//! ways. All of it runs where the files are, so the server may be remote.

mod calls;
mod choices;
mod follow;
mod memories;
mod mirror;
mod registry;
mod renames;
mod report;
mod scan;
mod state;
mod sync;
mod watch;

pub(crate) use choices::Choices;
pub(crate) use registry::Link;
pub(crate) use report::Report;
pub(crate) use sync::sync;
pub(crate) use watch::{watch, watch_in_background};
