//! Why a model could not be fetched or run. No message holds the text being read.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// Nothing will work until this is put right or passes.
    #[error("{0}")]
    Unavailable(String),
    /// These texts failed; others may not.
    #[error("{0}")]
    Rejected(String),
}

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

pub(crate) fn unavailable(
    what: impl std::fmt::Display,
    cause: impl std::fmt::Display,
) -> ModelError {
    ModelError::Unavailable(format!("{what}: {cause}"))
}
