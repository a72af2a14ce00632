//! Everything that is known of a model that runs in this process, as one [`ModelSpec`].
//!
//! The models that we publish are listed in `catalog`, and `folder` reads the spec of a user's own.

pub(crate) mod catalog;
mod centring;
pub(crate) mod folder;
mod model;
mod scripts;

pub use centring::Centring;
pub(crate) use model::{ModelSpec, Pooling, Release, ReleaseFile, Source, TOKENIZER};
pub(crate) use scripts::Scripts;
