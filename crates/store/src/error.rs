//! Why the store could not do something. No message holds stored text or a password.

use std::io::ErrorKind;

use lorekeep_types::{Error, ErrorCode};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    #[error(
        "the database has format {found}, from a newer Lorekeep; this one reads up to format \
         {supported}. It was left untouched. Upgrade Lorekeep to open it"
    )]
    Newer { found: i64, supported: i64 },
    #[error("the file is not a Lorekeep database. It was left untouched")]
    Foreign,
    #[error(
        "it is encrypted, or not a Lorekeep database. It was left untouched. Set encryption_key or encryption_key_file"
    )]
    KeyMissing,
    #[error(
        "the encryption key is not the one that it was encrypted with. It was left untouched. If `lorekeep key rotate` was cut short, run it again"
    )]
    KeyWrong,
    #[error("a key was given, but it is not encrypted")]
    NotEncrypted,
    #[error("it is a backup. Bring it back with `lorekeep restore`")]
    Backup,
    #[error("the database holds a copy that was cut short. Run `lorekeep migrate` to it again")]
    Unfinished,
    /// The caller asked for something that cannot be done.
    #[error("{0}")]
    InvalidInput(&'static str),
    #[error("the database stayed locked by another write")]
    Busy,
    /// The write is run again with that lock, so no caller sees this.
    #[error("the write needs the whole store's lock")]
    NeedsStoreLock,
    #[error("the disk is full, or takes no writes")]
    Full,
    #[error("the database cannot be reached ({0})")]
    Unreachable(String),
    #[error("the database is starting up or shutting down")]
    Starting,
    /// The connection was lost during a commit, which may or may not have taken effect.
    #[error("the database did not confirm the change ({0})")]
    Unconfirmed(String),
    /// The database refused, or we did, for a reason that someone has to put right.
    #[error("{0}")]
    Refused(String),
    #[error("the database is damaged: {0} cannot be read")]
    Damaged(&'static str),
    #[error(
        "the database is damaged: its counts differ from its memories. `lorekeep reindex` mends that"
    )]
    Miscounted,
    #[error("database failure: {0}")]
    Backend(String),
}

impl StoreError {
    pub(crate) fn backend(cause: impl ToString) -> Self {
        Self::Backend(cause.to_string())
    }

    /// Whether trying again later may succeed with nobody's help.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Busy | Self::Full | Self::Unreachable(_) | Self::Starting | Self::Unconfirmed(_)
        )
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::Full
            }
            _ => Self::backend(error),
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        if let StoreError::InvalidInput(what) = error {
            return Self::invalid(format!("Nothing was changed: {what}."));
        }
        if !matches!(error, StoreError::NeedsStoreLock) {
            tracing::error!(%error, "the store failed");
        }
        // These can happen before the token is checked, so the first message gives a stranger no details.
        let message = match error {
            StoreError::Unreachable(_)
            | StoreError::Refused(_)
            | StoreError::KeyMissing
            | StoreError::KeyWrong
            | StoreError::NotEncrypted => {
                "Nothing was changed: the database cannot be used; the server's log says why. Try again later.".to_owned()
            }
            StoreError::Unconfirmed(_) => {
                "The database went away before it confirmed the change. Try again later; with the same Idempotency-Key, it is made only once.".to_owned()
            }
            StoreError::Newer { .. } => format!("Nothing was changed: {error}."),
            _ if error.is_transient() => format!("Nothing was changed: {error}. Try again later."),
            _ => return Self::internal(format!("Nothing was changed: {error}.")),
        };
        Self::new(ErrorCode::Unavailable, message)
    }
}
