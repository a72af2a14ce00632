//! Runs the embedder and the reranker so that no call waits for a download or an outage.

pub(crate) mod embedding;
mod loader;
pub(crate) mod outage;
pub(crate) mod reranking;
