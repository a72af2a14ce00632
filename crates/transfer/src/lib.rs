//! The files in which memories travel: our export format, and readers of other programs' files.
//! Knows nothing of the engine or of the store.
//!
//! `source` finds the files of a folder or an archive. `detect` tells what each is, decodes it with `input`, and
//! hands it to one of the `importers`. That adds the records of an export to an [`ImportBatch`], so there is one
//! way into a store. The batch's `ledger` accounts for every file and row.

mod batch;
mod contents;
mod detect;
pub mod discovery;
mod error;
mod export;
mod importers;
mod input;
mod ledger;
mod linked;
mod markdown_export;
mod mirrored;
mod options;
mod private;
mod projects;
mod recalled;
mod source;

pub use batch::{ImportBatch, Part};
pub use contents::Contents;
pub use error::LineError;
pub use export::{ExportReader, ExportWriter, is_export, starts_an_export};
pub use input::decode::Encoding;
pub use input::file_type::FileType;
pub use input::times::DateOrder;
pub use linked::{LinkedFile, is_a_note};
pub use markdown_export::MarkdownFolder;
pub use mirrored::MirrorFile;
pub use options::{Here, Options, Repository, Role};
pub use private::without_private;
pub use recalled::{original_text, wrap_recalled, wrap_request};
pub use source::{read, read_bytes, read_found, read_in_parts};
