//! Projects, by name and by the identity of a folder.

use crate::codec::LookupKey;
use crate::sql::{Row, params};
use crate::{Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectKey(pub(crate) i64);

impl ProjectKey {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    pub key: ProjectKey,
    pub name: String,
}

impl Reader<'_> {
    /// Oldest first, without the global scope.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.sql.all("SELECT id, name FROM projects WHERE id <> 0 ORDER BY id", &[], |row| {
            self.read_project(row)
        })
    }

    /// Ignores case.
    pub fn project_named(&self, name: &str) -> Result<Option<Project>> {
        let sql = "SELECT id, name FROM projects WHERE name_key = ?1";
        self.sql.optional(sql, params![&self.project_name_key(name)], |row| self.read_project(row))
    }

    pub fn project_identified_by(&self, identity: &str) -> Result<Option<Project>> {
        self.sql.optional(
            "SELECT p.id, p.name FROM project_identities i JOIN projects p ON p.id = i.project_id
             WHERE i.identity_key = ?1",
            params![&self.identity_key(identity)],
            |row| self.read_project(row),
        )
    }

    pub fn has_identity(&self, project: ProjectKey) -> Result<bool> {
        let sql = "SELECT 1 FROM project_identities WHERE project_id = ?1 LIMIT 1";
        Ok(self.sql.optional(sql, params![project.0], |_| Ok(()))?.is_some())
    }

    fn read_project(&self, mut row: Row<'_>) -> Result<Project> {
        Ok(Project { key: ProjectKey(row.int()?), name: self.codec.open_text(row.blob()?)? })
    }

    fn project_name_key(&self, name: &str) -> LookupKey {
        self.codec.key(&["project", &name.to_lowercase()])
    }

    fn identity_key(&self, identity: &str) -> LookupKey {
        self.codec.key(&["identity", identity])
    }
}

impl Writer<'_> {
    pub fn create_project(&self, name: &str) -> Result<Project> {
        self.sql.one(
            "INSERT INTO projects (name_key, name) VALUES (?1, ?2) RETURNING id, name",
            params![&self.project_name_key(name), &self.codec.seal(name)],
            |row| self.read_project(row),
        )
    }

    pub fn add_identity(&self, project: ProjectKey, identity: &str) -> Result<()> {
        self.sql.execute(
            "INSERT INTO project_identities (identity_key, project_id, identity) VALUES (?1, ?2, ?3)",
            params![&self.identity_key(identity), project.0, &self.codec.seal(identity)],
        )?;
        Ok(())
    }
}
