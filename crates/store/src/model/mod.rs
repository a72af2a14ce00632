//! The plain values that several subjects share. Nothing here touches a database.

mod format;
mod keys;
mod record;
mod task;

pub(crate) use format::{MemoryFields, PastVersion};
pub(crate) use keys::Projects;
pub use keys::{EntityKey, ModelKey, ProjectKey, TaskId};
pub use record::{Record, SelectedMemory};
pub use task::{Task, TaskOutcome, TaskState, Work};
