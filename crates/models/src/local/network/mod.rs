//! Builds an `onnx` network for a model that is published only as `weights`: a `bert` or a `modern_bert`.
//!
//! The embedding tables stay on disk, since a multilingual vocabulary is most of its model, and a text needs a
//! few dozen rows of it. So a network takes vectors, and not token ids.

pub(super) mod bert;
mod inputs;
pub(super) mod modern_bert;
mod onnx;
mod weights;

pub(super) use inputs::Inputs;
