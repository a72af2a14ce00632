//! The LLM, if one is set up. It works only in the background, one counted request at a time. It reads
//! memories (`extraction`), writes `reflection`s, and says which notes replace which (`replacement`).

mod extraction;
mod reflection;
mod replacement;
mod task;
mod worker;

pub use worker::LlmOptions;
pub(crate) use worker::{LLM_JOBS, LlmWorker};
