//! The models that read text, in this process or at a provider, and how they are fetched.

mod bert;
mod catalog;
mod choice;
mod download;
mod embedder;
mod encoder;
mod error;
mod http;
mod local;
mod remote;
mod reranker;
mod scripts;

pub use choice::{EmbedderChoice, Prefixes};
pub use download::{Hub, Progress};
pub use embedder::{Embedder, Embedding, Purpose, TokenVector};
pub use error::ModelError;
pub use http::agent_config;
pub use remote::{Api, Exchange, Llm, Prompt, Provider};
pub use reranker::Reranker;
