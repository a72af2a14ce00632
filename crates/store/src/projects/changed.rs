//! Which projects have changed since maintenance last reflected on them, so that it reads no others.

use jiff::Timestamp;

use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{in_projects, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChangedProject {
    pub key: ProjectKey,
    /// This count tells whether the project has changed again since it was read.
    changes: i64,
}

impl ChangedProject {
    /// The project's place in the order in which changed projects are read.
    pub fn position(self) -> i64 {
        self.key.0
    }
}

impl Reader<'_> {
    /// Counts the transactions that have changed these projects.
    pub fn revision(&self, projects: &ProjectSet) -> Result<u64> {
        let sql = format!(
            "SELECT CAST(COALESCE(SUM(changes + 1), 0) AS BIGINT) FROM changed_projects WHERE {}",
            in_projects("project_id", projects)
        );
        self.sql.value(&sql, &[])
    }

    /// Finds the first that is due, from this position on.
    pub fn next_changed_project(
        &self,
        position: i64,
        now: Timestamp,
    ) -> Result<Option<ChangedProject>> {
        let sql = "SELECT project_id, changes FROM changed_projects WHERE project_id >= ?1 AND due_at <= ?2
            ORDER BY project_id LIMIT 1";
        self.sql.optional(sql, params![position, now], |row| {
            Ok(ChangedProject { key: row.get("project_id")?, changes: row.get("changes")? })
        })
    }
}

impl Writer<'_> {
    /// Unless the project has changed again, it is next due when one of its memories expires.
    pub fn mark_reflected(
        &self,
        ChangedProject { key, changes }: ChangedProject,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "SELECT expires_at FROM memories WHERE expires_at > ?2 AND project_id = ?1 ORDER BY expires_at LIMIT 1";
        let next_expiry = self.sql.optional_value(sql, params![key, now])?;
        let sql = "UPDATE changed_projects SET due_at = ?3 WHERE project_id = ?1 AND changes = ?2";
        self.sql.execute(sql, params![key, changes, next_expiry.unwrap_or(Timestamp::MAX)])
    }
}
