//! Runs models in this process. The `embedder` and the `reranker` each hold an `encoder`, for which
//! `bert` builds a network if the model has only weights.

mod bert;
mod embedder;
mod encoder;
mod reranker;

pub(crate) use embedder::LocalEmbedder;
pub use reranker::Reranker;
