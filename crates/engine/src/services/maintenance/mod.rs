//! Keeps a store in order in bounded batches, each change with a reason and a way back. It deletes
//! only what a retention policy says to.
//!
//! `aging`, `consolidation` and `reflections` fill a `plan`, and `apply` carries it out.

mod aging;
mod apply;
mod consolidation;
mod plan;
mod policies;
mod reflections;
mod runs;
mod service;
mod superseded;

pub(crate) use plan::exemption;
pub use service::MaintenanceService;
