//! The audit log. Each entry's hash covers the entry before, so none can be changed, removed or put in
//! between unnoticed, short of writing all that follow anew.

use jiff::Timestamp;
use lorekeep_types::AuditEvent;
use lorekeep_types::requests::Paging;
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::model::{ProjectKey, ProjectSet, UserKey};
use crate::sql::{in_projects, params};
use crate::transaction::{Reader, Touched, Writer};

/// This setting has the number and the hash of the last entry, without which the log could be cut short.
const HEAD: &str = "audit_head";

const VERIFY_BATCH: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct StoredAuditEntry {
    pub number: i64,
    pub at: Timestamp,
    pub project: Option<ProjectKey>,
    pub event: AuditEvent,
}

type Hash = [u8; 32];

fn chained_hash(
    previous: &Hash,
    number: i64,
    at: Timestamp,
    project: Option<ProjectKey>,
    event: &[u8],
) -> Hash {
    let project = project.map_or(String::new(), |key| key.0.to_string());
    let head = format!("{number} {} {project}\n", at.as_microsecond());
    Sha256::new().chain_update(previous).chain_update(head).chain_update(event).finalize().into()
}

fn read_head(setting: Option<String>) -> (i64, Hash) {
    let read = |head: String| {
        let ((number, digits), mut hash) = (head.split_once(' ')?, Hash::default());
        hex::decode_to_slice(digits, &mut hash).ok()?;
        Some((number.parse().ok()?, hash))
    };
    setting.and_then(read).unwrap_or_default()
}

impl Reader<'_> {
    /// Lists the newest first. With `projects`, only entries that concern one of them are listed.
    pub fn audit_entries(
        &self,
        projects: Option<&ProjectSet>,
        after: i64,
        paging: Paging,
    ) -> Result<Vec<StoredAuditEntry>> {
        let within = projects.map(|projects| {
            format!("AND project_id IS NOT NULL AND {}", in_projects("project_id", projects))
        });
        let sql = format!(
            "SELECT number, at, project_id, deed FROM audit WHERE number > ?1 AND number < ?2 {} ORDER BY number DESC LIMIT ?3",
            within.unwrap_or_default()
        );
        self.sql.all(&sql, params![after, paging.after.row, paging.fetched()], |row| {
            Ok(StoredAuditEntry {
                number: row.get("number")?,
                at: row.get("at")?,
                project: row.get("project_id")?,
                event: self.codec.open_json(row.get("deed")?)?,
            })
        })
    }

    /// Returns the number of entries and the hash of the last, or else the number of the first bad one.
    pub fn verify_audit(&self) -> Result<Result<(i64, String), i64>> {
        let (mut count, mut hash, mut is_sound) = (0, Hash::default(), true);
        loop {
            let sql = "SELECT number, at, project_id, deed, hash FROM audit WHERE number > ?1 ORDER BY number LIMIT ?2";
            let page = self.sql.all(sql, params![count, VERIFY_BATCH], |row| {
                let (number, at) = (row.get("number")?, row.get("at")?);
                let event = self.codec.open(row.get("deed")?).unwrap_or_default();
                hash = chained_hash(&hash, number, at, row.get("project_id")?, &event);
                is_sound &= number == count + 1 && row.get::<&[u8]>("hash")? == hash;
                count += i64::from(is_sound);
                Ok(())
            })?;
            if page.len() < VERIFY_BATCH || !is_sound {
                let is_whole = is_sound && read_head(self.setting(HEAD)?) == (count, hash);
                return Ok(if is_whole { Ok((count, hex::encode(hash))) } else { Err(count + 1) });
            }
        }
    }
}

impl Writer<'_> {
    /// Sets how many memories the audit entry for a user, or else the shared one, reports. This is for a
    /// change that this transaction only begins.
    pub fn set_audit_count(&self, user: Option<UserKey>, memories: u64) {
        self.touched.borrow_mut().entry(user).or_default().count = memories;
    }

    /// The subject of this transaction's audit entry must not be a memory's text.
    pub fn set_audit_subject(&self, subject: impl ToString) {
        self.audit_subject.replace(Some(subject.to_string()));
    }

    /// Completes the event with what this transaction has touched. Call it last, since the writes of all
    /// projects take turns from here to their commit.
    pub fn append_audit(&self, event: AuditEvent, at: Timestamp) -> Result<()> {
        self.flush()?;
        self.sql.lock_audit()?;
        let (mut all, subject) = (self.touched.take(), self.audit_subject.take());
        if all.is_empty() {
            all.insert(None, Touched::default());
        }
        all.into_values().try_for_each(|Touched { project, memories, count }| {
            let event = AuditEvent {
                subject: subject.clone(),
                memories,
                memory_count: count,
                ..event.clone()
            };
            self.append_entry(project, &event, at)
        })
    }

    fn append_entry(
        &self,
        project: Option<ProjectKey>,
        event: &AuditEvent,
        at: Timestamp,
    ) -> Result<()> {
        let sealed = self.codec.seal_fields(event)?;
        // A head that was tampered with must not stop all writes; `verify_audit` reports it.
        let sql = "SELECT (SELECT COALESCE(MAX(number), 0) FROM audit) AS last, (SELECT value FROM settings WHERE name = ?1) AS head";
        let (last, (number, previous)) = self
            .sql
            .one(sql, params![HEAD], |row| Ok((row.get("last")?, read_head(row.get("head")?))))?;
        let number = number.max(last) + 1;
        let hash = chained_hash(&previous, number, at, project, &self.codec.open(&sealed)?);
        let sql =
            "INSERT INTO audit (number, at, project_id, deed, hash) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.sql.execute(sql, params![number, at, project, &sealed, &hash])?;
        self.set_setting(HEAD, &format!("{number} {}", hex::encode(hash)))
    }
}
