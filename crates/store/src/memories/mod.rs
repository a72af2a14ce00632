//! Reads memories, and keeps the tables that describe them. They are saved and removed in `edits`.
//!
//! `current` and `history` read versions. `labels` are what filters match, `threads` orders messages,
//! and `lifecycle` is use and tier. `supersessions` and `conflicts` link pairs. `counts` adds up, mostly
//! from the sums that `totals` keeps.

mod conflicts;
mod counts;
mod current;
mod history;
mod labels;
mod lifecycle;
mod supersessions;
mod threads;
mod totals;

pub use conflicts::StoredConflict;
pub use counts::{LifecycleTotals, ProjectCounts};
pub use labels::Label;
pub use lifecycle::Lifecycle;
