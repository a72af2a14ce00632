//! Why the store could not do something. No message holds stored text.

use lorekeep_types::{Error, ErrorCode};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    #[error(
        "the database has format {found}, from a newer Lorekeep; this one reads up to format \
         {supported}. It was left untouched. Upgrade Lorekeep to open it"
    )]
    Newer { found: i64, supported: i64 },
    #[error("the file is not a Lorekeep database, or is encrypted. It was left untouched")]
    Foreign,
    #[error("the database is locked by another program")]
    Busy,
    #[error("the disk is full")]
    Full,
    #[error("the database is damaged: {0} cannot be read")]
    Damaged(&'static str),
    #[error("database failure: {0}")]
    Backend(String),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        match error {
            StoreError::Busy | StoreError::Full => Self::new(
                ErrorCode::Unavailable,
                format!("Nothing was changed: {error}. Try again later."),
            ),
            _ => Self::internal(format!("Nothing was changed: {error}.")),
        }
    }
}
