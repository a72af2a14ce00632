//! Retention policies.

use lorekeep_types::requests::Disposal;
use lorekeep_types::{Kind, Tier};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::ProjectKey;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredPolicy {
    pub id: i64,
    /// `None` means every project.
    pub project: Option<ProjectKey>,
    pub rule: RetentionRule,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RetentionRule {
    pub kind: Option<Kind>,
    pub source: Option<String>,
    pub tier: Option<Tier>,
    pub days: u32,
    pub action: Disposal,
}

impl Reader<'_> {
    /// Lists the oldest first.
    pub fn policies(&self) -> Result<Vec<StoredPolicy>> {
        self.sql.all("SELECT id, project_id, rule FROM policies ORDER BY id", &[], |row| {
            Ok(StoredPolicy {
                id: row.get("id")?,
                project: row.get("project_id")?,
                rule: self.codec.open_json(row.get("rule")?)?,
            })
        })
    }
}

impl Writer<'_> {
    pub fn add_policy(
        &self,
        project: Option<ProjectKey>,
        rule: RetentionRule,
    ) -> Result<StoredPolicy> {
        let sql = "INSERT INTO policies (project_id, rule) VALUES (?1, ?2)";
        let id = self.sql.insert(sql, params![project, &self.codec.seal_json(&rule)?])?;
        Ok(StoredPolicy { id, project, rule })
    }

    pub fn remove_policy(&self, id: i64) -> Result<()> {
        self.sql.execute("DELETE FROM policies WHERE id = ?1", params![id])
    }
}
