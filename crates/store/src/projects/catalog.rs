//! Projects, by name and by the identity of a folder.

use itertools::Itertools;
use jiff::Timestamp;

use crate::encryption::LookupKey;
use crate::error::{Result, StoreError};
use crate::model::{ProjectKey, ProjectSet, UserKey};
use crate::sql::{Row, Value, in_projects, params, shared_key};
use crate::transaction::{Reader, Writer};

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
    /// Lists the oldest first, with those in the trash and without the global scope.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.projects_where("id > 0 ORDER BY id", &[])
    }

    /// Lists the newest `limit` projects outside the trash, oldest first.
    pub fn live_projects(&self, among: &ProjectSet, limit: usize) -> Result<Vec<Project>> {
        let among = in_projects("id", among);
        let condition =
            format!("id > 0 AND deleted_at IS NULL AND {among} ORDER BY id DESC LIMIT ?1");
        Ok(self.projects_where(&condition, params![limit])?.into_iter().rev().collect())
    }

    pub fn trashed_projects(&self) -> Result<Vec<Project>> {
        self.projects_where("deleted_at IS NOT NULL ORDER BY id", &[])
    }

    /// A private part gives its project. The global scope is not a project, and gives `None`.
    pub fn project(&self, key: ProjectKey) -> Result<Option<Project>> {
        Ok(self.projects_where("id > 0 AND id = ?1", params![key.shared()])?.pop())
    }

    /// Lists the private parts that users have in the project, and then the project itself.
    pub(crate) fn parts_of(&self, project: ProjectKey) -> Result<Vec<ProjectKey>> {
        let sql = format!("SELECT id FROM projects WHERE id < 0 AND {} = ?1", shared_key("id"));
        Ok([self.sql.values(&sql, params![project])?, vec![project]].concat())
    }

    /// Lists the private parts that the user has in any project.
    pub fn private_parts(&self, user: UserKey) -> Result<Vec<ProjectKey>> {
        let last = ProjectKey::GLOBAL.with_user(Some(user));
        let sql = "SELECT id FROM projects WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        self.sql.values(sql, params![last.0 - (ProjectKey::USER_STEP - 1), last])
    }

    /// Ignores case, and finds no project that is in the trash.
    pub fn project_named(&self, name: &str) -> Result<Option<Project>> {
        Ok(self.projects_where("name_key = ?1", params![&self.project_name_key(name)])?.pop())
    }

    /// Finds no project that is in the trash.
    pub fn project_identified_by(&self, identity: &str) -> Result<Option<Project>> {
        let condition = "deleted_at IS NULL
            AND id IN (SELECT project_id FROM project_identities WHERE identity_key = ?1) ORDER BY id";
        Ok(self.projects_where(condition, params![&self.identity_key(identity)])?.pop())
    }

    /// Finds no project that is in the trash.
    pub fn project_of_clone(&self, clone: &str) -> Result<Option<Project>> {
        let condition =
            "deleted_at IS NULL AND id IN (SELECT project_id FROM clones WHERE clone_key = ?1)";
        Ok(self.projects_where(condition, params![&self.clone_key(clone)])?.pop())
    }

    pub fn identities(&self, project: ProjectKey) -> Result<Vec<String>> {
        let sql = "SELECT identity FROM project_identities WHERE project_id = ?1";
        let read = |row: &Row<'_>| self.codec.open_text(row.get("identity")?);
        Ok(self.sql.all(sql, params![project], read)?.into_iter().sorted().collect())
    }

    fn projects_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Project>> {
        let sql = format!(
            "SELECT id, name, description, persistent, created_at, deleted_at FROM projects WHERE {condition}"
        );
        self.sql.all(&sql, params, |row| {
            Ok(Project {
                key: row.get("id")?,
                name: self.codec.open_text(row.get("name")?)?,
                description: self.codec.open_optional_text(row.get("description")?)?,
                persistent: row.get("persistent")?,
                created_at: row.get("created_at")?,
                deleted_at: row.get("deleted_at")?,
            })
        })
    }

    fn project_name_key(&self, name: &str) -> LookupKey {
        self.codec.key(&["project", &name.to_lowercase()])
    }

    fn clone_key(&self, clone: &str) -> LookupKey {
        self.codec.key(&["clone", clone])
    }

    fn identity_key(&self, identity: &str) -> LookupKey {
        self.codec.key(&["identity", identity])
    }
}

impl Writer<'_> {
    pub fn create_project(&self, name: &str, now: Timestamp) -> Result<Project> {
        self.require_store_lock()?;
        let sql = "INSERT INTO projects (name_key, name, created_at) VALUES (?1, ?2, ?3)";
        let (name_key, sealed) = (self.project_name_key(name), self.codec.seal(name));
        let key = self.sql.insert(sql, params![&name_key, &sealed, now])?;
        Ok(Project {
            key,
            name: name.to_owned(),
            description: None,
            persistent: false,
            created_at: now,
            deleted_at: None,
        })
    }

    /// Returns the key of the user's part of the project, which can hold memories from now on.
    pub fn register_part(&self, project: ProjectKey, user: Option<UserKey>) -> Result<ProjectKey> {
        let key = project.with_user(user);
        if let Some(user) = user {
            self.user(user)?.ok_or(StoreError::InvalidInput("the user has been erased"))?;
            let sql = "INSERT INTO projects (id, created_at) VALUES (?1, 0) ON CONFLICT DO NOTHING";
            self.sql.execute(sql, params![key])?;
        }
        Ok(key)
    }

    /// Unless it is in the trash, no other project may have its name.
    pub fn update_project(&self, project: &Project) -> Result<()> {
        let Project { key, persistent, deleted_at, .. } = *project;
        self.touch_project(key);
        let name_key = deleted_at.is_none().then(|| self.project_name_key(&project.name));
        let name = self.codec.seal(project.name.as_str());
        let description = project.description.as_deref().map(|text| self.codec.seal(text));
        let sql = "UPDATE projects SET name_key = ?2, name = ?3, description = ?4, persistent = ?5, deleted_at = ?6
            WHERE id = ?1";
        let params =
            params![key, name_key.as_ref(), &name, description.as_ref(), persistent, deleted_at];
        self.sql.execute(sql, params)
    }

    /// From now on the name leads to this project, and no longer to one that had it before.
    pub fn add_former_name(&self, project: ProjectKey, name: &str) -> Result<()> {
        let identity = name.to_lowercase();
        let sql = "DELETE FROM project_identities WHERE identity_key = ?1";
        self.sql.execute(sql, params![&self.identity_key(&identity)])?;
        self.add_identity(project, &identity)
    }

    pub fn set_project_of_clone(&self, clone: &str, project: ProjectKey) -> Result<()> {
        let sql = "INSERT INTO clones (clone_key, project_id) VALUES (?1, ?2)
            ON CONFLICT (clone_key) DO UPDATE SET project_id = ?2 WHERE clones.project_id <> ?2";
        self.sql.execute(sql, params![&self.clone_key(clone), project])
    }

    pub fn remove_clones(&self, project: ProjectKey) -> Result<()> {
        self.sql.execute("DELETE FROM clones WHERE project_id = ?1", params![project])
    }

    pub fn add_identity(&self, project: ProjectKey, identity: &str) -> Result<()> {
        self.require_store_lock()?;
        let sql = "INSERT INTO project_identities (identity_key, project_id, identity) VALUES (?1, ?2, ?3)
            ON CONFLICT DO NOTHING";
        let (key, sealed) = (self.identity_key(identity), self.codec.seal(identity));
        self.sql.execute(sql, params![&key, project, &sealed])
    }
}
