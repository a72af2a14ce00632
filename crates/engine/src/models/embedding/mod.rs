//! Gives memories and queries their vectors. Calls use `embeddings`, and jobs go to the `worker`.

mod adoption;
mod embeddings;
mod model;
mod worker;

pub(crate) use embeddings::Embeddings;
pub(crate) use model::VectorSpace;
