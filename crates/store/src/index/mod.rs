//! What a recall searches.
//!
//! `candidates` is the way in: it applies a `filter` and asks the backend's indexes. `chunks` are the
//! passages of memories, `entries` keeps their keyword entries up to date, `term_counts` reads the
//! statistics for BM25, and `vectors` holds their embeddings.

mod candidates;
mod chunks;
mod entries;
mod filter;
mod term_counts;
mod vectors;

pub use candidates::Candidates;
pub use chunks::{PreparedChunks, StoredChunk};
pub use entries::NewChunks;
pub use filter::Filter;
pub use vectors::ChunkVectors;
