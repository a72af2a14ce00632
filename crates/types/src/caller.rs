//! What a caller may do, and what its connection says about it.

use crate::choice::choice;

choice! {
    /// One scope of a token.
    Permission {
        Read = "memory:read",
        Write = "memory:write",
        Delete = "memory:delete",
        Stats = "stats:read",
        Admin = "admin",
    }
}

/// Context that a client sends with a call. It grants nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The identity of the caller's working folder: a git remote, a path, or a project's name.
    pub project: Option<String>,
}

impl Labels {
    /// Carries [`Labels::project`], percent-encoded.
    pub const PROJECT_HEADER: &str = "lorekeep-project";
}
