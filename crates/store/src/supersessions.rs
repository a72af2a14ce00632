//! Which memories were said to replace which.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::MemoryId;
use lorekeep_types::requests::Cursor;

use crate::records::key_of_id;
use crate::sql::{in_projects, is_among, params};
use crate::{ProjectKey, Reader, Record, Result, Writer};

impl Reader<'_> {
    /// Pairs of a memory and one in `projects` that replaced it at the time `now`, the latest last.
    /// `old` limits the first of each pair. What is trashed or expired replaces nothing.
    pub fn supersessions(
        &self,
        old: Option<&[MemoryKey]>,
        projects: Option<&[ProjectKey]>,
        now: Timestamp,
    ) -> Result<Vec<(MemoryKey, MemoryKey)>> {
        let among = old.map(|keys| is_among("s.old_id", keys.iter().map(|key| key.0)));
        let sql = format!(
            "SELECT s.old_id, s.new_id FROM supersessions s CROSS JOIN memories m
             WHERE m.id = s.new_id AND {} AND {} AND s.recorded_at <= ?1
                AND ({} OR m.deleted_at > ?1) AND (m.expires_at IS NULL OR m.expires_at > ?1)
             ORDER BY s.recorded_at, s.new_id",
            among.as_deref().unwrap_or("1 = 1"),
            in_projects("m.project_id", projects),
            self.is_live("m")?
        );
        self.sql
            .all(&sql, params![now], |mut row| Ok((MemoryKey(row.int()?), MemoryKey(row.int()?))))
    }

    /// The memories that this one was said to replace, the latest first.
    pub fn predecessors(&self, memory: MemoryKey) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT old_id FROM supersessions WHERE new_id = ?1 ORDER BY old_id DESC";
        self.sql.memory_keys(sql, params![memory.0])
    }

    /// Those that supersede it because maintenance judged so.
    pub fn successors_by_maintenance(&self, memory: MemoryKey) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT new_id FROM supersessions WHERE old_id = ?1 AND by_maintenance = 1";
        self.sql.memory_keys(sql, params![memory.0])
    }

    /// Pairs of a memory and its successor that maintenance made, of which neither is in the trash.
    /// Newest first, from before the pair `before`; `old` limits the first of each.
    pub fn supersessions_by_maintenance(
        &self,
        old: Option<&[MemoryKey]>,
        before: Cursor,
        limit: usize,
    ) -> Result<Vec<(MemoryKey, MemoryKey, Timestamp)>> {
        let among = old.map(|keys| is_among("s.old_id", keys.iter().map(|key| key.0)));
        let sql = format!(
            "SELECT s.old_id, s.new_id, s.recorded_at FROM supersessions s
             WHERE s.by_maintenance = 1 AND (s.old_id, s.new_id) < (?1, ?2) AND {}
                AND (SELECT COUNT(*) FROM memories m WHERE m.id IN (s.old_id, s.new_id) AND {}) = 2
             ORDER BY s.old_id DESC, s.new_id DESC LIMIT ?3",
            among.as_deref().unwrap_or("1 = 1"),
            self.is_live("m")?
        );
        self.sql.all(&sql, params![before.order, before.row, limit], |mut row| {
            Ok((MemoryKey(row.int()?), MemoryKey(row.int()?), row.time()?))
        })
    }

    /// Whether `memory` replaces itself by way of any others, even ones in the trash.
    pub fn supersedes_itself(&self, memory: MemoryKey) -> Result<bool> {
        let sql = "WITH RECURSIVE replaced (id) AS (
                SELECT old_id FROM supersessions WHERE new_id = ?1
                UNION SELECT s.old_id FROM supersessions s JOIN replaced r ON s.new_id = r.id
            ) SELECT COUNT(*) FROM replaced WHERE id = ?1";
        Ok(self.sql.count(sql, params![memory.0])? > 0)
    }
}

impl Writer<'_> {
    pub fn mark_superseded_by_maintenance(&self, old: &MemoryId, new: MemoryKey) -> Result<()> {
        self.sql.execute(
            "UPDATE supersessions SET by_maintenance = 1
             WHERE new_id = ?1 AND old_id IN (SELECT id FROM memories WHERE public_id = ?2)",
            params![new.0, old.as_str()],
        )
    }

    /// `before` is what the table has for it now.
    pub(crate) fn update_supersessions(&self, before: &[MemoryId], record: &Record) -> Result<()> {
        let (after, old) = (&record.memory.supersedes, key_of_id("?2"));
        for id in before.iter().filter(|id| !after.contains(id)) {
            self.sql.execute(
                &format!("DELETE FROM supersessions WHERE new_id = ?1 AND old_id = {old}"),
                params![record.key.0, id.as_str()],
            )?;
        }
        for id in after.iter().filter(|id| !before.contains(id)) {
            self.sql.execute(
                &format!("INSERT INTO supersessions (old_id, new_id, recorded_at)
                 SELECT id, ?1, ?3 FROM memories WHERE id = {old} AND id <> ?1 ON CONFLICT DO NOTHING"),
                params![record.key.0, id.as_str(), record.memory.updated_at],
            )?;
        }
        Ok(())
    }
}
