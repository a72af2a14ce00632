//! Why a file cannot be used.

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct LineError {
    /// Lines count from 1, as in an editor.
    pub line: u64,
    pub problem: String,
}

/// The error is a cause, in words that follow a file's name.
pub(crate) type Result<T, E = String> = std::result::Result<T, E>;
