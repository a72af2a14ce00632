//! What the importers have read from some files, as the records of an export.

mod checks;
mod draft;
mod graph;
mod memories;
mod state;

pub(crate) use draft::Draft;
pub(crate) use state::FileState;
pub use state::{ImportBatch, Part};
