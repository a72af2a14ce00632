//! What changes of a memory without making a version: its use, its tier and its admission score.

use jiff::Timestamp;
use lorekeep_search::{MemoryKey, Usage, admission};
use lorekeep_types::{Admission, Choice, Kind, MemoryId, Tier};

use crate::sql::{Value, in_projects, params};
use crate::{ProjectKey, Reader, Record, Result, StoreError, Writer};

/// All that maintenance needs of a memory to tell whether it is due for anything.
#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    pub key: MemoryKey,
    pub id: MemoryId,
    pub project: ProjectKey,
    pub kind: Kind,
    pub tier: Tier,
    pub pinned: bool,
    pub importance: f64,
    /// Whether its project is.
    pub is_persistent: bool,
    pub deleted_at: Option<Timestamp>,
    pub usage: Usage,
    pub novelty: f64,
    pub imported_at: Option<Timestamp>,
    pub version: u32,
}

impl Standing {
    /// `time`, or else when it arrived: a memory cannot have been idle here before it was here.
    pub fn since_arrival(&self, time: Timestamp) -> Timestamp {
        self.imported_at.map_or(time, |imported_at| imported_at.max(time))
    }
}

impl Reader<'_> {
    pub fn standing(&self, memory: MemoryKey) -> Result<Standing> {
        self.standings_where("m.id = ?1", params![memory.0])?
            .pop()
            .ok_or(StoreError::Damaged("a memory's standing"))
    }

    pub fn standing_of(&self, id: &MemoryId) -> Result<Option<Standing>> {
        Ok(self.standings_where("m.public_id = ?1", params![id.as_str()])?.pop())
    }

    /// In the order of saving.
    pub fn standings_after(&self, after: MemoryKey, limit: usize) -> Result<Vec<Standing>> {
        self.standings_where(
            "m.id > ?1 AND s.memory_id > ?1 ORDER BY m.id LIMIT ?2",
            params![after.0, limit],
        )
    }

    /// How many outside the trash have a low admission score.
    pub fn count_barely_admitted(&self, projects: Option<&[ProjectKey]>) -> Result<u64> {
        let sql = format!(
            "SELECT COUNT(*) FROM standing s CROSS JOIN memories m
             WHERE m.id = s.memory_id AND s.admission < ?1 AND {} AND {}",
            self.is_live("m")?,
            in_projects("m.project_id", projects)
        );
        self.sql.count(&sql, params![Admission::LOW])
    }

    /// Over those outside the trash, if there are any.
    pub fn mean_admission(&self, projects: Option<&[ProjectKey]>) -> Result<Option<Admission>> {
        let sql = format!(
            "SELECT AVG(s.admission), AVG(s.novelty), AVG(s.specificity), AVG(s.kind_weight)
             FROM memories m CROSS JOIN standing s WHERE s.memory_id = m.id AND {} AND {}",
            self.is_live("m")?,
            in_projects("m.project_id", projects)
        );
        self.sql.one(&sql, &[], |mut row| {
            row.nullable(|row| {
                Ok(Admission {
                    score: row.real()?,
                    novelty: row.real()?,
                    specificity: row.real()?,
                    kind: row.real()?,
                })
            })
        })
    }

    /// Of those outside the trash.
    pub fn count_pins_and_uses(&self, projects: Option<&[ProjectKey]>) -> Result<(u64, u64)> {
        let sql = format!(
            "SELECT COUNT(NULLIF(m.pinned, 0)), CAST(COALESCE(SUM(s.uses), 0) AS BIGINT)
             FROM memories m CROSS JOIN standing s WHERE s.memory_id = m.id AND {} AND {}",
            self.is_live("m")?,
            in_projects("m.project_id", projects)
        );
        self.sql.one(&sql, &[], |mut row| Ok((row.int()?, row.int()?)))
    }

    /// `None` if there are over `limit`.
    pub(crate) fn in_tier(
        &self,
        tier: Tier,
        projects: Option<&[ProjectKey]>,
        limit: usize,
    ) -> Result<Option<Vec<MemoryKey>>> {
        let sql = format!(
            "SELECT id FROM memories WHERE tier = ?1 AND {} LIMIT ?2",
            in_projects("project_id", projects)
        );
        let memories = self.sql.memory_keys(&sql, params![tier.name(), limit + 1])?;
        Ok((memories.len() <= limit).then_some(memories))
    }

    fn standings_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Standing>> {
        let sql = format!(
            "SELECT m.id, m.public_id, m.project_id, m.kind, m.tier, m.pinned, m.importance,
                p.persistent, m.deleted_at, s.used_at, s.uses, s.stability, s.novelty, s.imported_at, m.version
             FROM memories m CROSS JOIN standing s CROSS JOIN projects p
             WHERE s.memory_id = m.id AND p.id = m.project_id AND {condition}"
        );
        self.sql.all(&sql, params, |mut row| {
            Ok(Standing {
                key: MemoryKey(row.int()?),
                id: row.id()?,
                project: ProjectKey(row.int()?),
                kind: row.choice()?,
                tier: row.choice()?,
                pinned: row.flag()?,
                importance: row.real()?,
                is_persistent: row.flag()?,
                deleted_at: row.nullable(|row| row.time())?,
                usage: Usage { used_at: row.time()?, uses: row.int()?, stability: row.real()? },
                novelty: row.real()?,
                imported_at: row.nullable(|row| row.time())?,
                version: row.int()?,
            })
        })
    }
}

impl Writer<'_> {
    pub(crate) fn add_standing(
        &self,
        record: &Record,
        imported_at: Option<Timestamp>,
    ) -> Result<()> {
        let (memory, usage) = (&record.memory, Usage::new(record.memory.created_at));
        let Admission { score, novelty, specificity, kind } =
            admission(&memory.text, memory.kind, 1.0);
        self.sql.execute(
            "INSERT INTO standing (memory_id, used_at, uses, stability, novelty, specificity, kind_weight, admission, imported_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![record.key.0, usage.used_at, usage.uses, usage.stability, novelty, specificity, kind, score, imported_at],
        )
    }

    /// Also brings it back to the working tier.
    pub fn set_usage(&self, memory: MemoryKey, usage: Usage) -> Result<()> {
        let sql =
            "UPDATE standing SET used_at = ?2, uses = ?3, stability = ?4 WHERE memory_id = ?1";
        self.sql.execute(sql, params![memory.0, usage.used_at, usage.uses, usage.stability])?;
        self.set_tier(memory, Tier::Working)
    }

    pub fn set_tier(&self, memory: MemoryKey, tier: Tier) -> Result<()> {
        self.sql.execute(
            "UPDATE memories SET tier = ?2 WHERE id = ?1 AND tier <> ?2",
            params![memory.0, tier.name()],
        )
    }

    /// Scores this version's text afresh.
    pub fn set_novelty(&self, record: &Record, novelty: f64) -> Result<()> {
        let Admission { score, specificity, kind, .. } =
            admission(&record.memory.text, record.memory.kind, novelty);
        self.sql.execute(
            "UPDATE standing SET novelty = ?2, specificity = ?3, kind_weight = ?4, admission = ?5 WHERE memory_id = ?1",
            params![record.key.0, novelty, specificity, kind, score],
        )
    }
}
