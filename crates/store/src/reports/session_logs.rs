//! Session logs: what each conversation was shown and what it saved.

use jiff::Timestamp;
use lorekeep_types::requests::Paging;
use lorekeep_types::{LogEntry, Provenance};

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet};
use crate::sql::{Value, in_live_projects, params};
use crate::transaction::{Reader, Writer};

/// A project keeps this many logs, and so does each user's part of it.
const MAX_LOGS: usize = 100;
const MAX_ENTRIES: i64 = 500;

/// All calls of one conversation have the same key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConversationKey(LookupKey);

pub struct StoredLog {
    pub id: i64,
    pub project: ProjectKey,
    /// The id of its session.
    pub session: Option<String>,
    pub started_at: Timestamp,
    pub last_at: Timestamp,
    pub by: Provenance,
}

impl Reader<'_> {
    pub fn conversation_key(&self, parts: &[Option<&str>]) -> ConversationKey {
        let parts = ["conversation"].into_iter().chain(parts.iter().map(|part| part.unwrap_or("")));
        ConversationKey(self.codec.key(&Vec::from_iter(parts)))
    }

    pub fn latest_log(&self, ConversationKey(key): ConversationKey) -> Result<Option<StoredLog>> {
        let condition = "l.conversation_key = ?1 ORDER BY l.id DESC LIMIT 1";
        Ok(self.logs_where(condition, params![&key], &ProjectSet::All)?.pop())
    }

    pub fn log(&self, id: i64, projects: &ProjectSet) -> Result<Option<StoredLog>> {
        Ok(self.logs_where("l.id = ?1", params![id], projects)?.pop())
    }

    /// Lists the last to be active first. `session` is the row of one.
    pub fn logs(
        &self,
        projects: &ProjectSet,
        session: Option<i64>,
        paging: Paging,
    ) -> Result<Vec<StoredLog>> {
        let of_session = session.map(|row| format!("l.session_id = {row} AND")).unwrap_or_default();
        let condition = format!(
            "{of_session} (l.last_at, l.id) < (?1, ?2) ORDER BY l.last_at DESC, l.id DESC LIMIT ?3"
        );
        let params = params![paging.after.order, paging.after.row, paging.fetched()];
        self.logs_where(&condition, params, projects)
    }

    /// Lists the newest first, each with its number.
    pub fn log_entries(&self, log: i64, paging: Paging) -> Result<Vec<(i64, LogEntry)>> {
        let sql = "SELECT number, entry FROM log_entries WHERE log_id = ?1 AND number < ?2
            ORDER BY number DESC LIMIT ?3";
        self.sql.all(sql, params![log, paging.after.row, paging.fetched()], |row| {
            Ok((row.get("number")?, self.codec.open_json(row.get("entry")?)?))
        })
    }

    fn logs_where(
        &self,
        condition: &str,
        params: &[Value<'_>],
        projects: &ProjectSet,
    ) -> Result<Vec<StoredLog>> {
        let sql = format!(
            "SELECT l.id, l.project_id, (SELECT public_id FROM sessions s WHERE s.id = l.session_id) AS session,
                l.started_at, l.last_at, l.fields
             FROM session_logs l WHERE {} AND {condition}",
            in_live_projects("l.project_id", projects)
        );
        self.sql.all(&sql, params, |row| {
            Ok(StoredLog {
                id: row.get("id")?,
                project: row.get("project_id")?,
                session: row.get("session")?,
                started_at: row.get("started_at")?,
                last_at: row.get("last_at")?,
                by: self.codec.open_json(row.get("fields")?)?,
            })
        })
    }
}

impl Writer<'_> {
    /// Returns the new log's id. The project's longest idle logs make room for it.
    pub fn start_log(
        &self,
        ConversationKey(key): ConversationKey,
        project: ProjectKey,
        by: &Provenance,
        now: Timestamp,
    ) -> Result<i64> {
        let sql = "DELETE FROM session_logs WHERE id IN (
            SELECT id FROM session_logs WHERE project_id = ?1 ORDER BY last_at DESC, id DESC LIMIT 4 OFFSET ?2)";
        self.sql.execute(sql, params![project, MAX_LOGS - 1])?;
        let sql = "INSERT INTO session_logs (project_id, conversation_key, started_at, last_at, entries, fields)
            VALUES (?1, ?2, ?3, ?3, 0, ?4)";
        self.sql.insert(sql, params![project, &key, now, &self.codec.seal_fields(by)?])
    }

    /// `session` is the row of one. With none, the log keeps the session that it has.
    pub fn move_log(&self, log: i64, project: ProjectKey, session: Option<i64>) -> Result<()> {
        let sql = "UPDATE session_logs SET project_id = ?2, session_id = COALESCE(?3, session_id) WHERE id = ?1";
        self.sql.execute(sql, params![log, project, session])
    }

    pub(crate) fn delete_log(&self, log: i64) -> Result<()> {
        let sql = "DELETE FROM session_logs WHERE id = ?1 RETURNING entries";
        let entries: i64 = self.sql.value(sql, params![log])?;
        self.budget.spend(entries.min(MAX_ENTRIES) as usize);
        Ok(())
    }

    /// A full log loses its oldest entry.
    pub fn append_to_log(&self, log: i64, entry: &LogEntry) -> Result<()> {
        let sql = "UPDATE session_logs SET entries = entries + 1, last_at = ?2 WHERE id = ?1";
        self.sql.execute(sql, params![log, entry.at])?;
        let sql = "INSERT INTO log_entries (log_id, number, entry) SELECT id, entries, ?2 FROM session_logs WHERE id = ?1";
        self.sql.execute(sql, params![log, &self.codec.seal_json(entry)?])?;
        let sql = "DELETE FROM log_entries
            WHERE log_id = ?1 AND number = (SELECT entries - ?2 FROM session_logs WHERE id = ?1)";
        self.sql.execute(sql, params![log, MAX_ENTRIES])
    }
}
