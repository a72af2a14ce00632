//! What a write keeps other writes away from.

use super::keys::ProjectKey;

/// On PostgreSQL, writes with different locks run side by side, and none runs beside `Store`. On SQLite
/// all take turns, and any but `Store` may share their commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Store,
    /// This covers the project's private parts too.
    Project(ProjectKey),
    /// This is for claiming, renewing and finishing jobs.
    Jobs,
    SessionLogs,
    /// The write depends on nothing but the rows that it changes.
    Rows,
}

impl Lock {
    /// Every project's writes read the global memories, so changing one takes the store's lock.
    pub(crate) fn allows_changing(self, project: ProjectKey) -> bool {
        self == Self::Store || self == Self::Project(project.shared()) && !project.is_global()
    }

    /// Such a write gives way if a caller's holds one of its rows, so that the two cannot deadlock.
    pub(crate) fn is_for_bookkeeping(self) -> bool {
        matches!(self, Self::Jobs | Self::SessionLogs | Self::Rows)
    }
}
