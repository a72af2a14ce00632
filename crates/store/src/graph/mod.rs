//! The graph of `entities` and `edges`. `merge` joins and moves them, and `derived` keeps the edges that
//! come from claims in step with those claims.

mod derived;
mod edges;
mod entities;
mod merge;

pub use edges::StoredEdge;
pub use entities::{EntityFields, StoredEntity};
