//! The LLM, if one is set up. It works only in the background, one counted request at a time, and all
//! that comes of it is kept beside the memories, never in them.

mod extraction;
mod reflection;
mod worker;

pub(crate) use extraction::KINDS_READ;
pub use worker::LlmOptions;
pub(crate) use worker::LlmWorker;
