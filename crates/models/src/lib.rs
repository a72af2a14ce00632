//! The models that read text, and how they are fetched and run.

mod catalog;
mod download;
mod embedder;
mod encoder;
mod error;
mod http;
mod local;

pub use download::{Hub, Progress};
pub use embedder::{Embedder, EmbedderChoice, Embedding, Purpose, TokenVector};
pub use error::ModelError;
pub use http::agent_config;
