//! The export format, and the request that imports it.

mod hints;
mod import;
mod memory;
mod records;

pub use hints::{Hints, Origin};
pub use import::Import;
pub use records::{EntityRef, Exported, ExportedMemory, Home, ProjectRef};
