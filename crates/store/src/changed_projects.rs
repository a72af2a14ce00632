//! Which projects have changed since maintenance last reflected on them, so that it reads no others.

use jiff::Timestamp;

use crate::sql::params;
use crate::{ProjectKey, Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChangedProject {
    pub key: ProjectKey,
    /// Tells whether it has changed again since this was read.
    changes: i64,
}

impl ChangedProject {
    /// Its place in the order in which they are read.
    pub fn position(self) -> i64 {
        self.key.0
    }
}

impl Reader<'_> {
    /// The first from this position on.
    pub fn next_changed_project(
        &self,
        position: i64,
        now: Timestamp,
    ) -> Result<Option<ChangedProject>> {
        self.sql.optional(
            "SELECT project_id, changes FROM changed_projects WHERE project_id >= ?1 AND due_at <= ?2
             ORDER BY project_id LIMIT 1",
            params![position, now],
            |mut row| Ok(ChangedProject { key: ProjectKey(row.int()?), changes: row.int()? }),
        )
    }
}

impl Writer<'_> {
    pub(crate) fn flush_changed_projects(&self) -> Result<()> {
        self.changed_projects.take().into_iter().try_for_each(|project| {
            self.sql.execute(
                "INSERT INTO changed_projects (project_id, due_at, changes) VALUES (?1, 0, 0)
                 ON CONFLICT (project_id) DO UPDATE SET due_at = 0, changes = changed_projects.changes + 1",
                params![project.0],
            )
        })
    }

    /// Unless it has changed again, it is next due when one of its memories expires.
    pub fn mark_reflected(
        &self,
        ChangedProject { key, changes }: ChangedProject,
        now: Timestamp,
    ) -> Result<()> {
        let next_expiry = self.sql.optional(
            "SELECT expires_at FROM memories WHERE expires_at > ?2 AND project_id = ?1 ORDER BY expires_at LIMIT 1",
            params![key.0, now],
            |mut row| row.time(),
        )?;
        self.sql.execute(
            "UPDATE changed_projects SET due_at = ?3 WHERE project_id = ?1 AND changes = ?2",
            params![key.0, changes, next_expiry.unwrap_or(Timestamp::MAX)],
        )
    }
}
