//! Findings: what a checkout last found wrong with the code of a memory.
//!
//! A finding is open until its memory is said again. It is kept after that, so that this can be undone.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::{CodeCheck, Scope, Tie};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::{ProjectSet, UserKey};
use crate::sql::{Row, in_projects, params};
use crate::transaction::{Reader, Writer};

pub struct StoredFinding {
    pub memory: MemoryKey,
    /// When the memory had last been said.
    pub asserted_at: Timestamp,
    pub fields: FindingFields,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingFields {
    pub check: CodeCheck,
    pub found_at: Timestamp,
    pub device: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// The memory had this tie, path and scope then.
    pub tie: Option<Box<Tie>>,
    pub path: Option<String>,
    pub scope: Option<Scope>,
}

/// Each query takes the user to whom the findings are private, or `None` for the shared ones.
impl Reader<'_> {
    pub fn finding(
        &self,
        memory: MemoryKey,
        user: Option<UserKey>,
    ) -> Result<Option<StoredFinding>> {
        let sql = "SELECT memory_id, asserted_at, fields FROM findings WHERE memory_id = ?1 AND user_id = ?2";
        self.sql.optional(sql, params![memory, user_id(user)], |row| self.read_finding(row))
    }

    /// Lists those of pinned memories first, and then those of the most used.
    pub fn open_findings(
        &self,
        projects: &ProjectSet,
        user: Option<UserKey>,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<StoredFinding>> {
        let sql = format!(
            "SELECT f.memory_id, f.asserted_at, f.fields {} ORDER BY
                (SELECT pinned FROM memories WHERE id = f.memory_id) DESC,
                (SELECT uses FROM standing WHERE memory_id = f.memory_id) DESC, f.memory_id DESC LIMIT ?3",
            self.open_findings_sql(projects)?
        );
        self.sql.all(&sql, params![now, user_id(user), limit], |row| self.read_finding(row))
    }

    pub fn count_open_findings(
        &self,
        projects: &ProjectSet,
        user: Option<UserKey>,
        now: Timestamp,
    ) -> Result<u64> {
        let sql = format!("SELECT COUNT(*) {}", self.open_findings_sql(projects)?);
        self.sql.value(&sql, params![now, user_id(user)])
    }

    fn open_findings_sql(&self, projects: &ProjectSet) -> Result<String> {
        Ok(format!(
            "FROM findings f WHERE f.user_id = ?2 AND (SELECT 1 FROM memories m
                WHERE m.id = f.memory_id AND m.asserted_at = f.asserted_at AND {} AND {}) = 1",
            in_projects("m.project_id + 0", projects),
            self.still_holds_sql(projects)?
        ))
    }

    fn read_finding(&self, row: &Row<'_>) -> Result<StoredFinding> {
        Ok(StoredFinding {
            memory: row.get("memory_id")?,
            asserted_at: row.get("asserted_at")?,
            fields: self.codec.open_json(row.get("fields")?)?,
        })
    }
}

impl Writer<'_> {
    pub fn set_finding(&self, finding: &StoredFinding, user: Option<UserKey>) -> Result<()> {
        let sql =
            "INSERT INTO findings (memory_id, user_id, asserted_at, fields) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (memory_id, user_id) DO UPDATE SET asserted_at = ?3, fields = ?4";
        let fields = self.codec.seal_json(&finding.fields)?;
        self.sql.execute(sql, params![finding.memory, user_id(user), finding.asserted_at, &fields])
    }

    pub fn drop_finding(&self, memory: MemoryKey, user: Option<UserKey>) -> Result<()> {
        let sql = "DELETE FROM findings WHERE memory_id = ?1 AND user_id = ?2";
        self.sql.execute(sql, params![memory, user_id(user)])
    }

    /// Call this when a memory is reworded, moved or tied afresh, which makes void what anyone has found.
    pub fn drop_findings_of(&self, memory: MemoryKey) -> Result<()> {
        self.sql.execute("DELETE FROM findings WHERE memory_id = ?1", params![memory])
    }

    /// Dates the memory as it was when this was found, which opens the finding again.
    pub fn reopen_finding(&self, finding: &StoredFinding) -> Result<()> {
        let sql = "UPDATE memories SET asserted_at = ?2 WHERE id = ?1";
        self.sql.execute(sql, params![finding.memory, finding.asserted_at])?;
        self.reorder_conflicts_of(finding.memory)
    }

    /// Returns whether none is left.
    pub(crate) fn drop_some_findings(&self, UserKey(user): UserKey) -> Result<bool> {
        self.repeat_within_budget(&format!(
            "DELETE FROM findings WHERE user_id = {user} AND memory_id IN (
                SELECT memory_id FROM findings WHERE user_id = {user} LIMIT 100) RETURNING 1"
        ))
    }
}

fn user_id(user: Option<UserKey>) -> UserKey {
    user.unwrap_or(UserKey(0))
}
