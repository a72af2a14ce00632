//! Calls models at a [`Provider`]. The `embedder` and the `llm` share one HTTP `client`.

mod autostart;
mod client;
mod embedder;
mod llm;
mod provider;

pub(crate) use embedder::RemoteEmbedder;
pub use llm::{Exchange, Llm, Prompt};
pub use provider::{Api, Provider};
