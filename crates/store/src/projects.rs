//! Projects, by name and by the identity of a folder.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use serde::{Deserialize, Serialize};

use crate::codec::LookupKey;
use crate::sql::{Row, Value, is_among, params};
use crate::{EntityKey, Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectKey(pub(crate) i64);

impl ProjectKey {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    pub key: ProjectKey,
    pub name: String,
    pub description: Option<String>,
    pub persistent: bool,
    pub created_at: Timestamp,
    pub deleted_at: Option<Timestamp>,
}

impl Reader<'_> {
    /// Oldest first, with those in the trash and without the global scope.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.projects_where("id <> 0 ORDER BY id", &[])
    }

    /// `None` for the global scope.
    pub fn project(&self, key: ProjectKey) -> Result<Option<Project>> {
        Ok(self.projects_where("id <> 0 AND id = ?1", params![key.0])?.pop())
    }

    /// Ignores case, and the trash.
    pub fn project_named(&self, name: &str) -> Result<Option<Project>> {
        Ok(self.projects_where("name_key = ?1", params![&self.project_name_key(name)])?.pop())
    }

    /// Ignores the trash.
    pub fn project_identified_by(&self, identity: &str) -> Result<Option<Project>> {
        let condition = "deleted_at IS NULL
            AND id IN (SELECT project_id FROM project_identities WHERE identity_key = ?1) ORDER BY id";
        Ok(self.projects_where(condition, params![&self.identity_key(identity)])?.pop())
    }

    pub fn identities(&self, project: ProjectKey) -> Result<Vec<String>> {
        let sql = "SELECT identity FROM project_identities WHERE project_id = ?1";
        let mut identities =
            self.sql.all(sql, params![project.0], |mut row| self.codec.open_text(row.blob()?))?;
        identities.sort();
        Ok(identities)
    }

    /// In the order of saving, with those in the trash.
    pub fn memories_in(&self, project: ProjectKey) -> Result<Vec<MemoryKey>> {
        let sql = "SELECT id FROM memories WHERE project_id = ?1 ORDER BY id";
        self.sql.memory_keys(sql, params![project.0])
    }

    fn projects_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Project>> {
        let sql = format!(
            "SELECT id, name, description, persistent, created_at, deleted_at FROM projects WHERE {condition}"
        );
        let open_text = |row: &mut Row<'_>| self.codec.open_text(row.blob()?);
        self.sql.all(&sql, params, |mut row| {
            Ok(Project {
                key: ProjectKey(row.int()?),
                name: open_text(&mut row)?,
                description: row.nullable(open_text)?,
                persistent: row.flag()?,
                created_at: row.time()?,
                deleted_at: row.nullable(Row::time)?,
            })
        })
    }

    fn project_name_key(&self, name: &str) -> LookupKey {
        self.codec.key(&["project", &name.to_lowercase()])
    }

    fn identity_key(&self, identity: &str) -> LookupKey {
        self.codec.key(&["identity", identity])
    }
}

impl Writer<'_> {
    pub fn create_project(&self, name: &str, now: Timestamp) -> Result<Project> {
        let key = self.sql.one(
            "INSERT INTO projects (name_key, name, created_at) VALUES (?1, ?2, ?3) RETURNING id",
            params![&self.project_name_key(name), &self.codec.seal(name), now],
            |mut row| row.int().map(ProjectKey),
        )?;
        let name = name.to_owned();
        Ok(Project {
            key,
            name,
            description: None,
            persistent: false,
            created_at: now,
            deleted_at: None,
        })
    }

    /// Unless it is in the trash, no other project may have its name.
    pub fn update_project(&self, project: &Project) -> Result<()> {
        self.touch_project(project.key);
        let name_key = project.deleted_at.is_none().then(|| self.project_name_key(&project.name));
        let description = project.description.as_deref().map(|text| self.codec.seal(text));
        self.sql.execute(
            "UPDATE projects SET name_key = ?2, name = ?3, description = ?4, persistent = ?5, deleted_at = ?6
             WHERE id = ?1",
            params![
                project.key.0,
                name_key.as_ref(),
                &self.codec.seal(project.name.as_str()),
                description.as_ref(),
                project.persistent,
                project.deleted_at
            ],
        )
    }

    pub fn add_identity(&self, project: ProjectKey, identity: &str) -> Result<()> {
        self.sql.execute(
            "INSERT INTO project_identities (identity_key, project_id, identity) VALUES (?1, ?2, ?3)
             ON CONFLICT DO NOTHING",
            params![&self.identity_key(identity), project.0, &self.codec.seal(identity)],
        )
    }

    /// Moves all that `from` holds, history included, and then removes it.
    pub fn merge_project(&self, from: ProjectKey, into: ProjectKey) -> Result<()> {
        self.each_memory(&self.memories_in(from)?, |record| self.relocate(record, into))?;
        self.move_edges_to_project(from, into)?;
        self.move_entities(from, into)?;
        for table in ["past_versions", "sessions", "reflections"] {
            let sql = format!("UPDATE {table} SET project_id = ?2 WHERE project_id = ?1");
            self.sql.execute(&sql, params![from.0, into.0])?;
        }
        self.identities(from)?.iter().try_for_each(|identity| self.add_identity(into, identity))?;
        self.remove_emptied(from)
    }

    /// Erases it and all that it holds. A memory that was moved out loses the versions that it had here.
    pub fn purge_project(&self, project: ProjectKey) -> Result<()> {
        self.each_memory(&self.memories_in(project)?, |record| self.purge(&record))?;
        let sql = "SELECT id FROM entities WHERE project_id = ?1";
        let entities = self.sql.all(sql, params![project.0], |mut row| row.int().map(EntityKey))?;
        entities.into_iter().try_for_each(|entity| self.delete_entity(entity))?;
        let sql = "DELETE FROM past_versions WHERE project_id = ?1 RETURNING memory_id";
        let moved_out = self.sql.memory_keys(sql, params![project.0])?;
        let unused = format!(
            "SELECT c.id FROM chunks c WHERE {} AND c.last_version IS NOT NULL AND NOT EXISTS (
                SELECT 1 FROM past_versions v
                WHERE v.memory_id = c.memory_id AND v.version BETWEEN c.first_version AND c.last_version)",
            is_among("c.memory_id", moved_out.iter().map(|key| key.0))
        );
        self.sql.execute(&format!("DELETE FROM vectors WHERE chunk_id IN ({unused})"), &[])?;
        self.sql.execute(&format!("DELETE FROM chunks WHERE id IN ({unused})"), &[])?;
        self.remove_emptied(project)
    }

    fn remove_emptied(&self, project: ProjectKey) -> Result<()> {
        self.touch_project(project);
        self.flush_counts()?;
        for table in ["edges", "sessions", "threads", "project_identities"] {
            self.sql.execute(
                &format!("DELETE FROM {table} WHERE project_id = ?1"),
                params![project.0],
            )?;
        }
        self.sql.execute("DELETE FROM projects WHERE id = ?1", params![project.0])
    }
}
