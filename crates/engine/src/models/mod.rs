//! Runs the embedder, the reranker and the LLM so that no call waits for a download or an outage.

pub(crate) mod embedding;
pub(crate) mod llm;
mod loader;
mod outage;
pub(crate) mod reranking;
