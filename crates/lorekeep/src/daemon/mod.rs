//! The one server of a data folder: running it, finding it, starting and stopping it.

mod control;
mod log_file;
mod record;
mod serve;

pub(crate) use control::{Reason, ensure, keep_stopped, running, stop};
pub(crate) use log_file::LogFile;
pub(crate) use record::remember_program;
pub(crate) use serve::{Launch, serve};
