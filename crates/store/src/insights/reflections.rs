//! Reflections that maintenance has made, and the memories that each cites.
//!
//! A reflection is hidden while any memory that it cites is trashed, expired or superseded, and erased
//! when one is reworded, moved or purged. A newer reflection on the same topic hides the older, which
//! an undo thus brings back.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::MemoryId;
use serde::{Deserialize, Serialize};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{Value, in_projects, is_among, params, shared_key, user_key};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredReflection {
    pub id: i64,
    pub project: ProjectKey,
    pub topic: String,
    /// Until the LLM has written it, the reflection is a digest of what it cites.
    pub written: Option<ReflectionText>,
    pub created_at: Timestamp,
    pub is_dismissed: bool,
    /// The memories are in the order of saving.
    pub cited: Vec<MemoryKey>,
}

/// What the LLM wrote for a reflection.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReflectionText {
    /// This is empty if the LLM had nothing to say.
    pub text: String,
    /// The cited memories that the text rests on.
    pub evidence: Vec<MemoryId>,
}

#[derive(Serialize, Deserialize)]
struct ReflectionFields {
    topic: String,
    written: Option<ReflectionText>,
}

/// Tests whether all that the reflection with this alias cites still holds at the time `?1`. Subqueries
/// of one value hold every planner to look-ups by key.
fn is_intact_sql(reader: &Reader<'_>, alias: &str) -> Result<String> {
    let (cited_is_live, successor_is_live) = (reader.is_live_sql("m")?, reader.is_live_sql("n")?);
    let is_read_with_it = |part: fn(&str) -> String| {
        format!("{} IN (0, {})", part("n.project_id"), part("m.project_id"))
    };
    let (in_project, for_user) = (is_read_with_it(shared_key), is_read_with_it(user_key));
    Ok(format!(
        "(SELECT 1 FROM citations c WHERE c.reflection_id = {alias}.id AND (
             SELECT 1 FROM memories m WHERE m.id = c.memory_id AND (NOT ({cited_is_live}) OR m.expires_at <= ?1 OR (
                 SELECT 1 FROM supersessions s WHERE s.old_id = m.id AND (
                     SELECT 1 FROM memories n WHERE n.id = s.new_id AND {successor_is_live} AND {in_project} AND {for_user}
                 ) = 1 LIMIT 1
             ) = 1)
         ) = 1 LIMIT 1) IS NULL"
    ))
}

impl Reader<'_> {
    /// Lists the reflections that are not hidden, newest first, from before the id `before`.
    pub fn reflections(
        &self,
        projects: &ProjectSet,
        is_dismissed: bool,
        (before, limit): (i64, usize),
        now: Timestamp,
    ) -> Result<Vec<StoredReflection>> {
        let within = in_projects("r.project_id", projects);
        let dismissed = i64::from(is_dismissed);
        self.visible_reflections(
            &format!("{within} AND r.dismissed = {dismissed} AND r.id < {before} ORDER BY r.id DESC LIMIT {limit}"),
            now,
        )
    }

    pub fn reflection(&self, id: i64, now: Timestamp) -> Result<Option<StoredReflection>> {
        Ok(self.visible_reflections(&format!("r.id = {id}"), now)?.pop())
    }

    /// Lists only reflections that are neither hidden nor dismissed, newest first.
    pub fn reflections_citing(
        &self,
        memories: &[MemoryKey],
        now: Timestamp,
    ) -> Result<Vec<StoredReflection>> {
        let among = is_among("memory_id", memories);
        self.visible_reflections(
            &format!("r.dismissed = 0 AND r.id IN (SELECT reflection_id FROM citations WHERE {among}) ORDER BY r.id DESC"),
            now,
        )
    }

    /// The ids of the reflections that had given way to a newer one by then.
    pub fn reflections_replaced_before(&self, time: Timestamp) -> Result<Vec<i64>> {
        let sql = "SELECT r.id FROM reflections r WHERE EXISTS (SELECT 1 FROM reflections o
                WHERE o.project_id = r.project_id AND o.topic_key = r.topic_key AND o.id > r.id AND o.created_at < ?1)";
        self.sql.values(sql, params![time])
    }

    /// This also finds a reflection that is hidden.
    pub(crate) fn has_reflection(
        &self,
        project: ProjectKey,
        topic: &str,
        created_at: Timestamp,
    ) -> Result<bool> {
        let sql = "SELECT 1 FROM reflections WHERE project_id = ?1 AND topic_key = ?2 AND created_at = ?3";
        self.sql.exists(sql, params![project, &self.topic_key(topic), created_at])
    }

    fn topic_key(&self, topic: &str) -> LookupKey {
        self.codec.key(&["reflection", &topic.to_lowercase()])
    }

    fn visible_reflections(
        &self,
        condition: &str,
        now: Timestamp,
    ) -> Result<Vec<StoredReflection>> {
        let condition = format!(
            "{} AND NOT EXISTS (SELECT 1 FROM reflections o
                WHERE o.project_id = r.project_id AND o.topic_key = r.topic_key AND o.id > r.id AND {})
             AND {condition}",
            is_intact_sql(self, "r")?,
            is_intact_sql(self, "o")?
        );
        self.reflections_where(&condition, params![now])
    }

    pub(crate) fn reflections_where(
        &self,
        condition: &str,
        params: &[Value<'_>],
    ) -> Result<Vec<StoredReflection>> {
        let sql = format!(
            "SELECT r.fields, r.id, r.project_id, r.created_at, r.dismissed FROM reflections r WHERE {condition}"
        );
        let mut found = self.sql.all(&sql, params, |row| {
            let ReflectionFields { topic, written } = self.codec.open_json(row.get("fields")?)?;
            Ok(StoredReflection {
                id: row.get("id")?,
                project: row.get("project_id")?,
                topic,
                written,
                created_at: row.get("created_at")?,
                is_dismissed: row.get("dismissed")?,
                cited: Vec::new(),
            })
        })?;
        let among = is_among("reflection_id", found.iter().map(|reflection| reflection.id));
        let sql = format!(
            "SELECT reflection_id, memory_id FROM citations WHERE {among} ORDER BY memory_id"
        );
        self.sql.for_each(&sql, &[], &mut |row| {
            let id: i64 = row.get("reflection_id")?;
            if let Some(reflection) = found.iter_mut().find(|reflection| reflection.id == id) {
                reflection.cited.push(row.get("memory_id")?);
            }
            Ok(())
        })?;
        Ok(found)
    }
}

impl Writer<'_> {
    /// Returns the reflection's id.
    pub fn add_reflection(
        &self,
        project: ProjectKey,
        topic: &str,
        cited: &[MemoryKey],
        now: Timestamp,
    ) -> Result<i64> {
        let fields =
            self.codec.seal_json(&ReflectionFields { topic: topic.to_owned(), written: None })?;
        let sql = "INSERT INTO reflections (project_id, topic_key, created_at, fields) VALUES (?1, ?2, ?3, ?4)";
        let id: i64 =
            self.sql.insert(sql, params![project, &self.topic_key(topic), now, &fields])?;
        let sql = "INSERT INTO citations (reflection_id, memory_id) VALUES (?1, ?2)";
        cited.iter().try_for_each(|memory| self.sql.execute(sql, params![id, *memory]))?;
        Ok(id)
    }

    /// Writes the reflection's text, and whether it is dismissed.
    pub fn update_reflection(&self, reflection: &StoredReflection) -> Result<()> {
        let StoredReflection { id, topic, written, is_dismissed, .. } = reflection;
        let fields = ReflectionFields { topic: topic.clone(), written: written.clone() };
        let sql = "UPDATE reflections SET fields = ?2, dismissed = ?3 WHERE id = ?1";
        self.sql.execute(sql, params![*id, &self.codec.seal_json(&fields)?, *is_dismissed])
    }

    /// A reflection that someone has dismissed stays. Returns whether it is gone.
    pub fn remove_reflection(&self, id: i64) -> Result<bool> {
        self.sql.execute("DELETE FROM reflections WHERE id = ?1 AND dismissed = 0", params![id])?;
        Ok(!self.sql.exists("SELECT 1 FROM reflections WHERE id = ?1", params![id])?)
    }

    pub fn drop_reflection(&self, id: i64) -> Result<()> {
        self.sql.execute("DELETE FROM reflections WHERE id = ?1", params![id])
    }

    pub(crate) fn drop_reflections_citing(&self, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM reflections WHERE id IN (SELECT reflection_id FROM citations WHERE memory_id = ?1)";
        self.sql.execute(sql, params![memory])
    }
}
