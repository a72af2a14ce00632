//! Changes to memories. Each keeps all that is derived from them in step, in the same transaction.
//!
//! `prepare` analyses text before the lock is taken, `save` adds and replaces memories, `remove` trashes
//! and purges them, and `bulk` changes a whole selection or project in steps.

mod bulk;
mod prepare;
mod remove;
mod save;

pub use prepare::{MAX_INLINE_BYTES, PreparedText};
