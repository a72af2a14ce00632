//! The ids by which a store knows its rows. The ranker only compares them.

/// The row of a memory in its store, which is also its place in the order of saving.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryKey(pub i64);

/// The row of a chunk in its store. It is never reused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkKey(pub i64);
