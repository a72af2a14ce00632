//! Moves a whole store in or out.
//!
//! `export` and `import` use the portable export format. `copy` copies `tables` row for row, which
//! serves `migrate`, `backups`, restores and changes of key. `reindex` rebuilds the indexes, and `files`
//! replaces a database file safely.

mod backups;
mod copy;
mod export;
mod export_part;
pub mod files;
mod import;
mod reindex;
mod tables;

pub use backups::{BackupFile, BackupReason, Backups};
pub use copy::{CopyReport, CopyStage, Progress};
pub use export_part::ExportPart;
pub use import::{ImportOutcome, PreparedRecord};
