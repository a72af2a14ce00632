//! Why a model could not be fetched or run. No message holds the text being read.

use std::fmt::Display;
use std::time::Duration;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// Nothing will work until this is put right or passes.
    #[error("{cause}")]
    Unavailable { cause: String, retry_after: Option<Duration> },
    /// These texts failed; others may not.
    #[error("{0}")]
    Rejected(String),
}

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

pub(crate) fn unavailable(what: impl Display, cause: impl Display) -> ModelError {
    ModelError::Unavailable { cause: format!("{what}: {cause}"), retry_after: None }
}

pub(crate) fn cannot_load(path: &std::path::Path, cause: impl Display) -> ModelError {
    unavailable(format!("cannot load {}", path.display()), cause)
}
