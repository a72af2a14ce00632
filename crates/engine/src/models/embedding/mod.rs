//! Gives memories and queries their vectors. Calls use `embeddings`, and jobs go to the `worker`. An
//! `upgrade` moves the store to the multilingual model.

mod adoption;
mod embeddings;
mod model;
mod upgrade;
mod worker;

pub(crate) use embeddings::Embeddings;
pub(crate) use model::VectorSpace;
