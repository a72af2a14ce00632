//! The ids of memories and sessions, and how other products' ids map to them.

mod bits;
pub mod former;
mod memory_id;

pub(crate) use bits::bits_of;
pub use bits::spelled_id;
pub use memory_id::MemoryId;
