//! The records of background work.
//!
//! `queue` has the jobs for single memories, `scheduled` the jobs for the whole store, `tasks` the
//! large changes that are made in steps, and `runs` what maintenance has done.

mod queue;
mod runs;
mod scheduled;
mod tasks;

pub(crate) use queue::RUN_LAST;
pub use queue::{Backlog, Job, JobKind};
pub use runs::RunStep;
pub use scheduled::{ScheduledJob, ScheduledJobClaim};
