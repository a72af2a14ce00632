//! What changes about a memory without making a version: its use, its tier and its admission score.
//! The table is named `standing`.

use jiff::Timestamp;
use lorekeep_search::aging::Usage;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::{Admission, Kind, MemoryId, Tier};

use crate::error::{Result, StoreError};
use crate::model::{ProjectKey, ProjectSet, Record};
use crate::sql::{Value, in_projects, params, shared_key};
use crate::transaction::{Reader, Writer};

/// All that maintenance needs of a memory to tell whether it is due for anything.
#[derive(Debug, Clone, PartialEq)]
pub struct Lifecycle {
    pub key: MemoryKey,
    pub id: MemoryId,
    pub project: ProjectKey,
    pub kind: Kind,
    pub tier: Tier,
    pub pinned: bool,
    pub importance: f64,
    /// Whether the memory's project is persistent.
    pub is_persistent: bool,
    pub deleted_at: Option<Timestamp>,
    pub usage: Usage,
    pub novelty: f64,
    pub imported_at: Option<Timestamp>,
    pub version: u32,
}

impl Lifecycle {
    /// The later of `time` and the import, since a memory cannot have been idle here before it arrived.
    pub fn since_arrival(&self, time: Timestamp) -> Timestamp {
        self.imported_at.map_or(time, |imported_at| imported_at.max(time))
    }
}

impl Reader<'_> {
    pub fn lifecycle(&self, memory: MemoryKey) -> Result<Lifecycle> {
        let found = self.lifecycles_where("m.id = ?1", params![memory])?.pop();
        found.ok_or(StoreError::Damaged("a memory's standing"))
    }

    pub fn lifecycle_by_id(&self, id: &MemoryId) -> Result<Option<Lifecycle>> {
        Ok(self.lifecycles_where("m.public_id = ?1", params![id])?.pop())
    }

    /// Lists them in the order of saving.
    pub fn lifecycles_after(&self, after: MemoryKey, limit: usize) -> Result<Vec<Lifecycle>> {
        let condition = "m.id > ?1 AND s.memory_id > ?1 ORDER BY m.id LIMIT ?2";
        self.lifecycles_where(condition, params![after, limit])
    }

    /// Lists the memories in the tier, unless there are more than `limit`.
    pub(crate) fn in_tier(
        &self,
        tier: Tier,
        projects: &ProjectSet,
        limit: usize,
    ) -> Result<Option<Vec<MemoryKey>>> {
        let within = in_projects("project_id", projects);
        let sql = format!("SELECT id FROM memories WHERE tier = ?1 AND {within} LIMIT ?2");
        let memories = self.sql.values(&sql, params![tier, limit + 1])?;
        Ok((memories.len() <= limit).then_some(memories))
    }

    fn lifecycles_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Lifecycle>> {
        let sql = format!(
            "SELECT m.id, m.public_id, m.project_id, m.kind, m.tier, m.pinned, m.importance,
                p.persistent, m.deleted_at, s.used_at, s.uses, s.stability, s.novelty, s.imported_at, m.version
             FROM memories m CROSS JOIN standing s CROSS JOIN projects p
             WHERE s.memory_id = m.id AND p.id = {} AND {condition}", shared_key("m.project_id")
        );
        self.sql.all(&sql, params, |row| {
            Ok(Lifecycle {
                key: row.get("id")?,
                id: row.get("public_id")?,
                project: row.get("project_id")?,
                kind: row.get("kind")?,
                tier: row.get("tier")?,
                pinned: row.get("pinned")?,
                importance: row.get("importance")?,
                is_persistent: row.get("persistent")?,
                deleted_at: row.get("deleted_at")?,
                usage: Usage {
                    used_at: row.get("used_at")?,
                    uses: row.get("uses")?,
                    stability: row.get("stability")?,
                },
                novelty: row.get("novelty")?,
                imported_at: row.get("imported_at")?,
                version: row.get("version")?,
            })
        })
    }
}

impl Writer<'_> {
    pub(crate) fn add_lifecycle(
        &self,
        record: &Record,
        admission: Admission,
        imported_at: Option<Timestamp>,
    ) -> Result<()> {
        let Usage { used_at, uses, stability } = Usage::new(record.memory.created_at);
        let Admission { score, novelty, specificity, kind } = admission;
        let sql = "INSERT INTO standing (memory_id, used_at, uses, stability, novelty, specificity, kind_weight, admission, imported_at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
        let key = record.key;
        let row =
            params![key, used_at, uses, stability, novelty, specificity, kind, score, imported_at];
        self.sql.execute(sql, row)
    }

    /// This also brings the memory back to the working tier.
    pub fn set_usage(&self, memory: MemoryKey, usage: Usage) -> Result<()> {
        self.uncount_lifecycle(memory)?;
        let sql =
            "UPDATE standing SET used_at = ?2, uses = ?3, stability = ?4 WHERE memory_id = ?1";
        self.sql.execute(sql, params![memory, usage.used_at, usage.uses, usage.stability])?;
        self.set_tier(memory, Tier::Working)
    }

    pub fn set_tier(&self, memory: MemoryKey, tier: Tier) -> Result<()> {
        self.uncount_lifecycle(memory)?;
        let sql = "UPDATE memories SET tier = ?2 WHERE id = ?1 AND tier <> ?2";
        self.sql.execute(sql, params![memory, tier])
    }

    /// The score follows from its stored parts, so no text is read.
    pub fn set_novelty(&self, memory: MemoryKey, novelty: f64) -> Result<()> {
        self.uncount_lifecycle(memory)?;
        let sql =
            "UPDATE standing SET novelty = ?2, admission = specificity * kind_weight * (1 + ?2) / 2
            WHERE memory_id = ?1";
        self.sql.execute(sql, params![memory, novelty])
    }

    /// Takes the parts of the score that come from a new version's text, and keeps the novelty.
    pub(crate) fn rescore(&self, memory: MemoryKey, admission: Admission) -> Result<()> {
        self.uncount_lifecycle(memory)?;
        let sql = "UPDATE standing SET specificity = ?2, kind_weight = ?3, admission = ?2 * ?3 * (1 + novelty) / 2
            WHERE memory_id = ?1";
        self.sql.execute(sql, params![memory, admission.specificity, admission.kind])
    }
}
