//! The store and its transactions.
//!
//! - `store` is an open database, and runs reads.
//! - `commit` takes a lock and commits. Every write goes through it.
//! - `locks` chooses the narrowest lock for a write.
//! - `reader` and `writer` are what a transaction lends to its work.
//! - `budget` and `steps` keep transactions short.
//! - `running_tasks` hides what an unfinished task has yet to remove.
//! - `settings` holds small facts about the store itself.

mod budget;
mod commit;
mod locks;
mod reader;
mod running_tasks;
mod settings;
mod steps;
mod store;
mod writer;

pub(crate) use budget::REMOVAL_COST;
pub use reader::Reader;
pub use steps::Steps;
pub use store::Store;
pub(crate) use writer::Touched;
pub use writer::Writer;
