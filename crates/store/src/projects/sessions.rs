//! Sessions: stretches of one agent's work in one project.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Provenance;
use lorekeep_types::requests::{Paging, SessionState};
use serde::{Deserialize, Serialize};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{Value, in_live_projects, params, shared_key};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredSession {
    pub row: i64,
    pub id: String,
    pub project: ProjectKey,
    pub project_name: Option<String>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub summary: Option<MemoryKey>,
    pub handoff: Option<MemoryKey>,
    pub fields: SessionFields,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionFields {
    pub task: Option<String>,
    pub path: Option<String>,
    #[serde(flatten)]
    pub by: Provenance,
}

/// The look-up keys of whoever starts a session.
#[derive(Debug, Clone, Copy)]
pub struct CallerKeys {
    anywhere: LookupKey,
    pub(crate) on_this_connection: LookupKey,
}

impl Reader<'_> {
    pub fn caller_keys(&self, by: &Provenance, connection: Option<&str>) -> CallerKeys {
        let [token, user, device, client] =
            [&by.token, &by.user, &by.device, &by.client].map(|part| part.as_deref().unwrap_or(""));
        let key = |connection| self.codec.key(&["caller", token, user, device, client, connection]);
        CallerKeys { anywhere: key(""), on_this_connection: key(connection.unwrap_or("")) }
    }

    pub fn session(&self, id: &str, projects: &ProjectSet) -> Result<Option<StoredSession>> {
        Ok(self.sessions_where("s.public_id = ?1", params![id], projects)?.pop())
    }

    /// Finds the last session that the caller started on this connection.
    pub fn session_of_connection(
        &self,
        caller: CallerKeys,
        projects: &ProjectSet,
    ) -> Result<Option<StoredSession>> {
        let condition = "s.connection_key = ?1 ORDER BY s.id DESC LIMIT 1";
        Ok(self.sessions_where(condition, params![&caller.on_this_connection], projects)?.pop())
    }

    /// Finds the last session that the caller started on any connection.
    pub fn session_of_caller(
        &self,
        caller: CallerKeys,
        projects: &ProjectSet,
    ) -> Result<Option<StoredSession>> {
        let condition = "s.caller_key = ?1 ORDER BY s.id DESC LIMIT 1";
        Ok(self.sessions_where(condition, params![&caller.anywhere], projects)?.pop())
    }

    /// Lists the newest first.
    pub fn sessions(
        &self,
        projects: &ProjectSet,
        state: Option<SessionState>,
        paging: Paging,
    ) -> Result<Vec<StoredSession>> {
        let state = match state {
            Some(SessionState::Open) => "s.ended_at IS NULL AND",
            Some(SessionState::Ended) => "s.ended_at IS NOT NULL AND",
            None => "",
        };
        let condition = format!("{state} s.id < ?1 ORDER BY s.id DESC LIMIT ?2");
        self.sessions_where(&condition, params![paging.after.row, paging.fetched()], projects)
    }

    pub fn count_open_sessions(&self, projects: &ProjectSet) -> Result<u64> {
        let within = in_live_projects("project_id", projects);
        let sql = format!("SELECT COUNT(*) FROM sessions WHERE ended_at IS NULL AND {within}");
        self.sql.value(&sql, &[])
    }

    fn sessions_where(
        &self,
        condition: &str,
        params: &[Value<'_>],
        projects: &ProjectSet,
    ) -> Result<Vec<StoredSession>> {
        let sql = format!(
            "SELECT s.id, s.public_id, s.project_id, p.name AS project_name, s.started_at, s.ended_at, s.summary_id,
                s.handoff_id, s.fields
             FROM sessions s JOIN projects p ON p.id = {} WHERE {} AND {condition}",
            shared_key("s.project_id"), in_live_projects("s.project_id", projects)
        );
        self.sql.all(&sql, params, |row| {
            Ok(StoredSession {
                row: row.get("id")?,
                id: row.get("public_id")?,
                project: row.get("project_id")?,
                project_name: self.codec.open_optional_text(row.get("project_name")?)?,
                started_at: row.get("started_at")?,
                ended_at: row.get("ended_at")?,
                summary: row.get("summary_id")?,
                handoff: row.get("handoff_id")?,
                fields: self.codec.open_json(row.get("fields")?)?,
            })
        })
    }
}

impl Writer<'_> {
    pub fn start_session(
        &self,
        id: &str,
        project: ProjectKey,
        caller: CallerKeys,
        fields: &SessionFields,
        now: Timestamp,
    ) -> Result<()> {
        self.touch_project(project);
        let sql = "INSERT INTO sessions (public_id, project_id, caller_key, connection_key, started_at, fields)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let CallerKeys { anywhere, on_this_connection } = &caller;
        let fields = self.codec.seal_fields(fields)?;
        self.sql.execute(sql, params![id, project, anywhere, on_this_connection, now, &fields])
    }

    /// Writes the session's end, its summary and its handoff.
    pub fn end_session(&self, session: &StoredSession) -> Result<()> {
        self.touch_project(session.project);
        let sql =
            "UPDATE sessions SET ended_at = ?2, summary_id = ?3, handoff_id = ?4 WHERE id = ?1";
        let params = params![session.row, session.ended_at, session.summary, session.handoff];
        self.sql.execute(sql, params)
    }

    pub fn delete_session(&self, session: &StoredSession) -> Result<()> {
        self.touch_project(session.project);
        self.sql.execute("DELETE FROM sessions WHERE id = ?1", params![session.row])
    }
}
