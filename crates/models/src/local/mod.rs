//! Runs models in this process. The `embedder` and the `reranker` each hold an `encoder`, for which
//! a `network` is built if the model has only weights.

mod embedder;
mod encoder;
mod network;
mod reranker;
mod threads;
mod tokenizer;

pub(crate) use embedder::LocalEmbedder;
pub use reranker::Reranker;
