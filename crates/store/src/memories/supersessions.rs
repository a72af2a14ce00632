//! Which memories were said to replace which.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::MemoryId;
use lorekeep_types::requests::Cursor;

use super::current::key_of_id_sql;
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet, Record};
use crate::sql::{Value, in_projects, limited_to, params, row_ids};
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    /// Tests that the memory `m` is not trashed, expired at the time `?1`, or superseded.
    pub(crate) fn still_holds_sql(&self, projects: &ProjectSet) -> Result<String> {
        Ok(format!(
            "{} AND (m.expires_at IS NULL OR m.expires_at > ?1) AND {}",
            self.is_live_sql("m")?,
            self.is_unsuperseded_sql(&projects.widened(), "?1")?
        ))
    }

    /// Tests that no memory in `projects` replaces the memory `m.id` at the time `now`, which is SQL.
    pub(crate) fn is_unsuperseded_sql(&self, projects: &ProjectSet, now: &str) -> Result<String> {
        Ok(format!(
            "(SELECT 1 FROM supersessions s WHERE s.old_id = m.id AND (SELECT 1 FROM memories n WHERE n.id = s.new_id
                AND {} AND {} AND (n.expires_at IS NULL OR n.expires_at > {now})) = 1 LIMIT 1) IS NULL",
            self.is_live_sql("n")?,
            in_projects("n.project_id + 0", projects)
        ))
    }

    /// Lists pairs of a memory and one in `projects` that replaced it at the time `now`, the latest last.
    /// `old` limits the first of each pair. What is trashed or expired replaces nothing.
    pub fn supersessions(
        &self,
        old: Option<&[MemoryKey]>,
        projects: &ProjectSet,
        now: Timestamp,
    ) -> Result<Vec<(MemoryKey, MemoryKey)>> {
        let sql = format!(
            "SELECT s.old_id, s.new_id FROM supersessions s CROSS JOIN memories m
             WHERE m.id = s.new_id AND {} AND {} AND s.recorded_at <= ?1
                AND ({} OR m.deleted_at > ?1) AND (m.expires_at IS NULL OR m.expires_at > ?1)
             ORDER BY s.recorded_at, s.new_id",
            old.map_or_else(|| "1 = 1".to_owned(), |_| self.sql.is_listed("s.old_id", "?2")),
            in_projects("m.project_id", projects),
            self.is_live_sql("m")?
        );
        let old = old.map(row_ids);
        let params = Vec::from_iter([now.into()].into_iter().chain(old.as_ref().map(Value::from)));
        self.sql.all(&sql, &params, |row| Ok((row.get("old_id")?, row.get("new_id")?)))
    }

    /// The memories that this one was said to replace, the latest first.
    pub fn predecessors(&self, memory: MemoryKey) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT old_id FROM supersessions WHERE new_id = ?1 ORDER BY old_id DESC";
        self.sql.values(sql, params![memory])
    }

    /// The memories that supersede this one because maintenance judged so.
    pub fn successors_by_maintenance(&self, memory: MemoryKey) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT new_id FROM supersessions WHERE old_id = ?1 AND by_maintenance = 1";
        self.sql.values(sql, params![memory])
    }

    /// Lists the pairs of a live memory and its live successor that maintenance made, newest first, from
    /// before the pair `before`. `old` limits the first of each pair.
    pub fn supersessions_by_maintenance(
        &self,
        old: Option<&[MemoryKey]>,
        projects: &ProjectSet,
        before: Cursor,
        limit: usize,
    ) -> Result<Vec<(MemoryKey, MemoryKey, Timestamp)>> {
        let sql = format!(
            "SELECT s.old_id, s.new_id, s.recorded_at FROM supersessions s
             WHERE s.by_maintenance = 1 AND (s.old_id, s.new_id) < (?1, ?2) AND {}
                AND (SELECT COUNT(*) FROM memories m WHERE m.id IN (s.old_id, s.new_id) AND {}) = 2
             ORDER BY s.old_id DESC, s.new_id DESC LIMIT ?3",
            limited_to("s.old_id", old),
            self.is_live_in_sql(projects)?
        );
        self.sql.all(&sql, params![before.order, before.row, limit], |row| {
            Ok((row.get("old_id")?, row.get("new_id")?, row.get("recorded_at")?))
        })
    }
}

impl Writer<'_> {
    /// Whether the memory replaces itself by way of any others, even ones in the trash.
    pub fn supersedes_itself(&self, record: &Record) -> Result<bool> {
        let sql = "WITH RECURSIVE replaced (id) AS (
                SELECT old_id FROM supersessions WHERE new_id = ?1
                UNION SELECT s.old_id FROM supersessions s JOIN replaced r ON s.new_id = r.id
            ) SELECT id, (SELECT project_id FROM memories m WHERE m.id = r.id) AS project_id FROM replaced r";
        let replaced = self.sql.all(sql, params![record.key], |row| {
            Ok((row.get::<MemoryKey>("id")?, row.get::<ProjectKey>("project_id")?))
        })?;
        // Another project's write could be closing the same cycle at its other end.
        if replaced.iter().any(|(_, project)| project.shared() != record.project.shared()) {
            self.require_store_lock()?;
        }
        Ok(replaced.iter().any(|(key, _)| *key == record.key))
    }

    pub fn mark_superseded_by_maintenance(&self, old: &MemoryId, new: MemoryKey) -> Result<()> {
        let sql = "UPDATE supersessions SET by_maintenance = 1
            WHERE new_id = ?1 AND old_id IN (SELECT id FROM memories WHERE public_id = ?2)";
        self.sql.execute(sql, params![new, old])
    }

    /// `before` is what the table has for the memory now.
    pub(crate) fn update_supersessions(&self, before: &[MemoryId], record: &Record) -> Result<()> {
        let (after, old) = (&record.memory.supersedes, key_of_id_sql("?2"));
        for id in before.iter().filter(|id| !after.contains(id)) {
            let sql = format!("DELETE FROM supersessions WHERE new_id = ?1 AND old_id = {old}");
            self.sql.execute(&sql, params![record.key, id])?;
        }
        for id in after.iter().filter(|id| !before.contains(id)) {
            let sql = format!(
                "INSERT INTO supersessions (old_id, new_id, recorded_at)
                 SELECT id, ?1, ?3 FROM memories WHERE id = {old} AND id <> ?1 ON CONFLICT DO NOTHING"
            );
            self.sql.execute(&sql, params![record.key, id, record.memory.updated_at])?;
        }
        Ok(())
    }
}
