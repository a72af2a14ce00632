//! Changes to memories. Each keeps all that is derived from them in step, in the same transaction.
//!
//! `save` adds and replaces memories, `remove` trashes and purges them, and `bulk` does either to a
//! whole selection or project, in steps.

mod bulk;
mod remove;
mod save;
