//! The models that read text, in this process or at a provider.
//!
//! An [`EmbedderChoice`] loads an [`Embedder`]. A `local` one runs what a `spec` describes, once
//! `download` has fetched its files. A `remote` one calls a [`Provider`], as the [`Llm`] does.

mod choice;
mod download;
mod embedder;
mod error;
mod files;
mod http;
mod local;
mod remote;
mod spec;

pub use choice::{EmbedderChoice, measure_centring};
pub use download::{Hub, Progress};
pub use embedder::{Embedder, Embedding, Prefixes, Purpose, TokenVector};
pub use error::ModelError;
pub use http::agent_config;
pub use local::Reranker;
pub use remote::{Api, Exchange, Llm, Prompt, Provider};
pub use spec::Centring;
