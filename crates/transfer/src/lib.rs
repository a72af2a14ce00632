//! The files in which memories travel: our export format, and readers of other programs' files.
//! Knows nothing of the engine or of the store.
//!
//! [`read`] tells what a file is, decodes it with `input`, and hands it to one of the `importers`.
//! That adds the records of an export to an [`ImportBatch`], so there is one way into a store.

mod batch;
mod contents;
mod detect;
pub mod discovery;
mod error;
mod export;
mod importers;
mod input;
mod linked;
mod markdown_export;
mod mirrored;
mod options;
mod private;
mod projects;
mod recalled;

pub use batch::ImportBatch;
pub use contents::Contents;
pub use detect::{is_export, read, read_bytes, read_found, starts_an_export};
pub use error::LineError;
pub use export::{ExportReader, ExportWriter};
pub use input::times::DateOrder;
pub use linked::{LinkedFile, is_a_note};
pub use markdown_export::MarkdownFolder;
pub use mirrored::MirrorFile;
pub use options::{Here, Options, Repository, Role};
pub use private::without_private;
pub use recalled::{original_text, wrap_recalled, wrap_request};
