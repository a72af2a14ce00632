//! Reflections that maintenance has made, and the memories that each cites.
//!
//! One is hidden while any of those is trashed, expired or superseded, and erased when one is
//! reworded, moved or purged. A newer one on the same topic hides the older, which an undo thus
//! brings back.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::MemoryId;
use serde::{Deserialize, Serialize};

use crate::codec::LookupKey;
use crate::sql::{in_projects, is_among, params};
use crate::{ProjectKey, Reader, Result, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredReflection {
    pub id: i64,
    pub project: ProjectKey,
    pub topic: String,
    /// Until it is, the reflection is a digest of what it cites.
    pub written: Option<Written>,
    pub created_at: Timestamp,
    pub is_dismissed: bool,
    /// In the order of saving.
    pub cited: Vec<MemoryKey>,
}

/// By the LLM.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Written {
    /// Empty if it had nothing to say.
    pub text: String,
    /// Those of the cited that it rests on.
    pub evidence: Vec<MemoryId>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SealedFields {
    pub(crate) topic: String,
    pub(crate) written: Option<Written>,
}

/// Of the reflection with this alias, at the time `?1`. Subqueries of one value hold every planner to
/// look-ups by key.
fn is_intact(reader: &Reader<'_>, alias: &str) -> Result<String> {
    let (cited_is_live, successor_is_live) = (reader.is_live("m")?, reader.is_live("n")?);
    Ok(format!(
        "(SELECT 1 FROM citations c WHERE c.reflection_id = {alias}.id AND (
            SELECT 1 FROM memories m WHERE m.id = c.memory_id AND (NOT ({cited_is_live}) OR m.expires_at <= ?1 OR (
                SELECT 1 FROM supersessions s WHERE s.old_id = m.id AND (
                    SELECT 1 FROM memories n WHERE n.id = s.new_id AND {successor_is_live} AND n.project_id + 0 IN (0, m.project_id)
                ) = 1 LIMIT 1
            ) = 1)
        ) = 1 LIMIT 1) IS NULL"
    ))
}

impl Reader<'_> {
    /// Those that are not hidden, newest first, from before the id `before`.
    pub fn reflections(
        &self,
        projects: Option<&[ProjectKey]>,
        is_dismissed: bool,
        (before, limit): (i64, usize),
        now: Timestamp,
    ) -> Result<Vec<StoredReflection>> {
        let within = in_projects("r.project_id", projects);
        let dismissed = i64::from(is_dismissed);
        self.shown(&format!("{within} AND r.dismissed = {dismissed} AND r.id < {before} ORDER BY r.id DESC LIMIT {limit}"), now)
    }

    pub fn reflection(&self, id: i64, now: Timestamp) -> Result<Option<StoredReflection>> {
        Ok(self.shown(&format!("r.id = {id}"), now)?.pop())
    }

    /// Those that are neither hidden nor dismissed, newest first.
    pub fn reflections_citing(
        &self,
        memories: &[MemoryKey],
        now: Timestamp,
    ) -> Result<Vec<StoredReflection>> {
        let among = is_among("memory_id", memories.iter().map(|key| key.0));
        self.shown(
            &format!("r.dismissed = 0 AND r.id IN (SELECT reflection_id FROM citations WHERE {among}) ORDER BY r.id DESC"),
            now,
        )
    }

    /// The ids of those that had given way to a newer one by then.
    pub fn reflections_replaced_before(&self, time: Timestamp) -> Result<Vec<i64>> {
        self.sql.all(
            "SELECT r.id FROM reflections r WHERE EXISTS (SELECT 1 FROM reflections o
                WHERE o.project_id = r.project_id AND o.topic_key = r.topic_key AND o.id > r.id AND o.created_at < ?1)",
            params![time],
            |mut row| row.int(),
        )
    }

    /// Hidden or not.
    pub(crate) fn has_reflection(
        &self,
        project: ProjectKey,
        topic: &str,
        created_at: Timestamp,
    ) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM reflections WHERE project_id = ?1 AND topic_key = ?2 AND created_at = ?3";
        Ok(self.sql.count(sql, params![project.0, &self.topic_key(topic), created_at])? > 0)
    }

    fn topic_key(&self, topic: &str) -> LookupKey {
        self.codec.key(&["reflection", &topic.to_lowercase()])
    }

    fn shown(&self, condition: &str, now: Timestamp) -> Result<Vec<StoredReflection>> {
        let sql = format!(
            "SELECT r.fields, r.id, r.project_id, r.created_at, r.dismissed FROM reflections r
             WHERE {} AND NOT EXISTS (SELECT 1 FROM reflections o
                WHERE o.project_id = r.project_id AND o.topic_key = r.topic_key AND o.id > r.id AND {})
             AND {condition}",
            is_intact(self, "r")?,
            is_intact(self, "o")?
        );
        let mut found = self.sql.all(&sql, params![now], |mut row| {
            let SealedFields { topic, written } = self.codec.open_json(row.blob()?)?;
            Ok(StoredReflection {
                id: row.int()?,
                project: ProjectKey(row.int()?),
                topic,
                written,
                created_at: row.time()?,
                is_dismissed: row.flag()?,
                cited: Vec::new(),
            })
        })?;
        let among = is_among("reflection_id", found.iter().map(|reflection| reflection.id));
        let sql = format!(
            "SELECT reflection_id, memory_id FROM citations WHERE {among} ORDER BY memory_id"
        );
        for (id, memory) in
            self.sql.all(&sql, &[], |mut row| Ok((row.int::<i64>()?, MemoryKey(row.int()?))))?
        {
            found
                .iter_mut()
                .filter(|reflection| reflection.id == id)
                .for_each(|reflection| reflection.cited.push(memory));
        }
        Ok(found)
    }
}

impl Writer<'_> {
    /// Returns its id.
    pub fn add_reflection(
        &self,
        project: ProjectKey,
        topic: &str,
        cited: &[MemoryKey],
        now: Timestamp,
    ) -> Result<i64> {
        let fields =
            self.codec.seal_json(&SealedFields { topic: topic.to_owned(), written: None })?;
        let id: i64 = self.sql.one(
            "INSERT INTO reflections (project_id, topic_key, created_at, fields) VALUES (?1, ?2, ?3, ?4) RETURNING id",
            params![project.0, &self.topic_key(topic), now, &fields],
            |mut row| row.int(),
        )?;
        for memory in cited {
            self.sql.execute(
                "INSERT INTO citations (reflection_id, memory_id) VALUES (?1, ?2)",
                params![id, memory.0],
            )?;
        }
        Ok(id)
    }

    /// Writes its text, and whether it is dismissed.
    pub fn update_reflection(&self, reflection: &StoredReflection) -> Result<()> {
        let fields =
            SealedFields { topic: reflection.topic.clone(), written: reflection.written.clone() };
        self.sql.execute(
            "UPDATE reflections SET fields = ?2, dismissed = ?3 WHERE id = ?1",
            params![reflection.id, &self.codec.seal_json(&fields)?, reflection.is_dismissed],
        )
    }

    /// False if it is there still, because someone has dismissed it.
    pub fn remove_reflection(&self, id: i64) -> Result<bool> {
        self.sql.execute("DELETE FROM reflections WHERE id = ?1 AND dismissed = 0", params![id])?;
        Ok(self.sql.count("SELECT COUNT(*) FROM reflections WHERE id = ?1", params![id])? == 0)
    }

    pub fn drop_reflection(&self, id: i64) -> Result<()> {
        self.sql.execute("DELETE FROM reflections WHERE id = ?1", params![id])
    }

    pub(crate) fn drop_reflections_citing(&self, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM reflections WHERE id IN (SELECT reflection_id FROM citations WHERE memory_id = ?1)";
        self.sql.execute(sql, params![memory.0])
    }
}
