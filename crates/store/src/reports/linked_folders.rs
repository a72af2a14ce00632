//! The state of each linked folder, as its machine last reported it.

use jiff::Timestamp;
use lorekeep_types::LinkMode;
use serde::{Deserialize, Serialize};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{Row, in_live_projects, params};
use crate::transaction::{Reader, Writer};

/// A project keeps this many, and so does each user's part of it.
const MAX_FOLDERS: usize = 100;

pub struct StoredFolder {
    pub id: i64,
    pub project: ProjectKey,
    pub reported_at: Timestamp,
    pub fields: FolderFields,
}

#[derive(Serialize, Deserialize)]
pub struct FolderFields {
    pub folder: String,
    pub mode: LinkMode,
    pub token: Option<String>,
    pub user: Option<String>,
    pub device: Option<String>,
    pub summary: String,
    pub warnings: Vec<String>,
}

impl Reader<'_> {
    /// Lists the last to report first.
    pub fn linked_folders(&self, projects: &ProjectSet, limit: usize) -> Result<Vec<StoredFolder>> {
        let sql = format!("{} ORDER BY reported_at DESC, id DESC LIMIT ?1", select(projects));
        self.sql.all(&sql, params![limit], |row| self.read_folder(row))
    }

    pub fn linked_folder(&self, id: i64, projects: &ProjectSet) -> Result<Option<StoredFolder>> {
        let sql = format!("{} AND id = ?1", select(projects));
        self.sql.optional(&sql, params![id], |row| self.read_folder(row))
    }

    fn read_folder(&self, row: &Row<'_>) -> Result<StoredFolder> {
        Ok(StoredFolder {
            id: row.get("id")?,
            project: row.get("project_id")?,
            reported_at: row.get("reported_at")?,
            fields: self.codec.open_json(row.get("fields")?)?,
        })
    }

    /// The token is part of it, so that nobody can report on another's folder.
    fn folder_key(&self, fields: &FolderFields) -> LookupKey {
        let [token, user, device] =
            [&fields.token, &fields.user, &fields.device].map(|part| part.as_deref().unwrap_or(""));
        self.codec.key(&["folder", token, user, device, &fields.folder])
    }
}

fn select(projects: &ProjectSet) -> String {
    let within = in_live_projects("project_id", projects);
    format!("SELECT id, project_id, reported_at, fields FROM linked_folders WHERE {within}")
}

impl Writer<'_> {
    /// Replaces what the same caller last said of the folder.
    pub fn set_linked_folder(
        &self,
        project: ProjectKey,
        fields: &FolderFields,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO linked_folders (folder_key, project_id, reported_at, fields) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (folder_key) DO UPDATE SET project_id = ?2, reported_at = ?3, fields = ?4";
        let (key, sealed) = (self.folder_key(fields), self.codec.seal_json(fields)?);
        self.sql.execute(sql, params![&key, project, now, &sealed])?;
        let sql = "DELETE FROM linked_folders WHERE id IN (
            SELECT id FROM linked_folders WHERE project_id = ?1 ORDER BY reported_at DESC, id DESC LIMIT 4 OFFSET ?2)";
        self.sql.execute(sql, params![project, MAX_FOLDERS])
    }

    pub fn drop_linked_folder(&self, fields: &FolderFields) -> Result<()> {
        let sql = "DELETE FROM linked_folders WHERE folder_key = ?1";
        self.sql.execute(sql, params![&self.folder_key(fields)])
    }
}
