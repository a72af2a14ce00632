//! The files in which memories travel. Knows nothing of the engine or of the store.

mod export;
mod lines;

pub use export::{ExportReader, ExportWriter};

/// Why a file cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Fault {
    /// From 1, as an editor counts.
    pub line: u64,
    pub problem: String,
}
