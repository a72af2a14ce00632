//! Syncs a mirror, in which each memory has a file.
//!
//! `files` reads the folder and says which memory each file is of. `inbound` sends what has changed there to
//! the `remote` store, which merges it. `outbound` then writes what has changed in the store. Both compare
//! with the `state`, and may be stopped at any point, since doing a step again changes nothing.

mod files;
mod inbound;
mod outbound;
mod remote;
mod run;
mod state;
mod syncer;

pub(super) use remote::revision;
pub(super) use run::run;
