//! Saving, changing, reading and removing memories.

mod bulk;
mod inspect;
mod mirror;
mod remember;
mod remove;
mod revise;
mod service;
mod ties;
mod versions;

pub(crate) use remove::check_state;
pub use revise::SetTier;
pub use service::MemoryService;
