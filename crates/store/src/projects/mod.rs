//! Projects, and what belongs to them besides memories and the graph.
//!
//! `catalog` finds and names projects, and `changed` tracks which have changed. `sessions` and
//! `policies` belong to a project; `defaults` apply to all.

mod catalog;
mod changed;
mod defaults;
mod policies;
mod sessions;

pub use catalog::Project;
pub use changed::ChangedProject;
pub use policies::{RetentionRule, StoredPolicy};
pub use sessions::{CallerKeys, SessionFields, StoredSession};
