//! The plain values that several subjects share. Nothing here touches a database.

mod format;
mod keys;
mod lock;
mod project_set;
mod record;
mod task;

pub(crate) use format::{MemoryFields, PastVersion};

pub use keys::{EntityKey, ModelKey, ProjectKey, TaskId, UserKey};
pub use lock::Lock;
pub use project_set::ProjectSet;
pub use record::{Record, SelectedMemory};
pub use task::{Task, TaskOutcome, TaskState, Work};
