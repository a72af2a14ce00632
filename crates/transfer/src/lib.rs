//! The files in which memories travel: our export format, and readers of other programs' files.
//! Knows nothing of the engine or of the store.
//!
//! Every reader turns its file into the records of an export, so there is one way into a store.

mod contents;
mod detect;
mod documents;
mod export;
mod haul;
mod input;
mod markdown_export;
mod places;
mod private;
mod products;
mod recalled;

pub use contents::Contents;
pub use detect::{is_export, read, read_bytes, starts_an_export};
pub use export::{ExportReader, ExportWriter};
pub use haul::{Haul, Options, Repository};
pub use input::times::DateOrder;
pub use markdown_export::MarkdownFolder;
pub use private::without_private;
pub use recalled::{said_by_itself, wrapped};

/// Why a file cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Fault {
    /// From 1, as an editor counts.
    pub line: u64,
    pub problem: String,
}

/// The error is a cause, in words that follow a file's name.
type Result<T, E = String> = std::result::Result<T, E>;
