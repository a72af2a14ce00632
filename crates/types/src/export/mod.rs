//! The export format, and the request that imports it.

mod import;
mod memory;
mod records;

pub use import::Import;
pub use records::{EntityRef, Exported, ExportedMemory, Home, ProjectRef};
