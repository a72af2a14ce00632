//! Changes that are too large for one transaction: the `runner` drives them, one `step` at a time.

mod runner;
mod step;

pub(crate) use runner::{NewTask, TaskRunner};
