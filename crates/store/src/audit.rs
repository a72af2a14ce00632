//! The audit log. Each entry's hash covers the entry before, so none can be changed, removed or put in
//! between unnoticed, short of writing all that follow anew.

use jiff::Timestamp;
use lorekeep_types::requests::Paging;
use lorekeep_types::{Deed, MemoryId};
use sha2::{Digest, Sha256};

use crate::sql::{Row, in_projects, params};
use crate::{ProjectKey, Reader, Record, Result, Writer};

/// The number and the hash of the last entry, without which the log could be cut short.
const HEAD: &str = "audit_head";
const IDS_KEPT: usize = 50;
/// For an entry that concerns more than one.
const SEVERAL_PROJECTS: ProjectKey = ProjectKey(-1);
const PAGE: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEntry {
    pub number: i64,
    pub at: Timestamp,
    pub project: Option<ProjectKey>,
    pub deed: Deed,
}

/// What a transaction has been about, gathered as it goes.
#[derive(Default)]
pub(crate) struct Touched {
    project: Option<ProjectKey>,
    subject: Option<String>,
    memories: Vec<MemoryId>,
    count: u64,
}

type Hash = [u8; 32];

fn chained(
    previous: &Hash,
    number: i64,
    at: Timestamp,
    project: Option<ProjectKey>,
    deed: &[u8],
) -> Hash {
    let head = format!(
        "{number} {} {}\n",
        at.as_microsecond(),
        project.map_or(String::new(), |key| key.0.to_string())
    );
    Sha256::new().chain_update(previous).chain_update(head).chain_update(deed).finalize().into()
}

impl Reader<'_> {
    /// Newest first. With `projects`, only those that concern one of them; with `Some(None)`, any project.
    pub fn audit_entries(
        &self,
        projects: Option<Option<&[ProjectKey]>>,
        after: i64,
        paging: Paging,
    ) -> Result<Vec<StoredEntry>> {
        let within = projects.map(|projects| {
            format!("AND project_id IS NOT NULL AND {}", in_projects("project_id", projects))
        });
        let sql = format!(
            "SELECT number, at, project_id, deed FROM audit WHERE number > ?1 AND number < ?2 {} ORDER BY number DESC LIMIT ?3",
            within.unwrap_or_default()
        );
        self.sql.all(&sql, params![after, paging.after.row, paging.fetched()], |mut row| {
            Ok(StoredEntry {
                number: row.int()?,
                at: row.time()?,
                project: row.nullable(Row::int)?.map(ProjectKey),
                deed: self.codec.open_json(row.blob()?)?,
            })
        })
    }

    /// The number of entries and the hash of the last, or else the number of the first that is at fault.
    pub fn verify_audit(&self) -> Result<Result<(i64, String), i64>> {
        let (mut count, mut hash, mut is_sound) = (0, Hash::default(), true);
        loop {
            let sql = "SELECT number, at, project_id, deed, hash FROM audit WHERE number > ?1 ORDER BY number LIMIT ?2";
            let page = self.sql.all(sql, params![count, PAGE], |mut row| {
                let (number, at, project) =
                    (row.int()?, row.time()?, row.nullable(Row::int)?.map(ProjectKey));
                let deed = self.codec.open(row.blob()?).unwrap_or_default();
                hash = chained(&hash, number, at, project, &deed);
                is_sound &= number == count + 1 && row.blob()? == hash;
                count += i64::from(is_sound);
                Ok(())
            })?;
            if page.len() < PAGE || !is_sound {
                let is_whole = is_sound && self.audit_head()? == (count, hash);
                return Ok(if is_whole { Ok((count, hex::encode(hash))) } else { Err(count + 1) });
            }
        }
    }

    fn audit_head(&self) -> Result<(i64, Hash)> {
        let read = |head: String| {
            let ((number, digits), mut hash) = (head.split_once(' ')?, Hash::default());
            hex::decode_to_slice(digits, &mut hash).ok()?;
            Some((number.parse().ok()?, hash))
        };
        Ok(self.setting(HEAD)?.and_then(read).unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Names it in this transaction's audit entry.
    pub fn touch(&self, record: &Record) {
        self.touch_project(record.project);
        let mut touched = self.touched.borrow_mut();
        if touched.memories.last() != Some(&record.memory.id) {
            touched.count += 1;
            if touched.memories.len() < IDS_KEPT {
                touched.memories.push(record.memory.id.clone());
            }
        }
    }

    pub fn touch_project(&self, project: ProjectKey) {
        self.changed_projects.borrow_mut().insert(project);
        let known = &mut self.touched.borrow_mut().project;
        *known = Some(if known.is_none_or(|known| known == project) {
            project
        } else {
            SEVERAL_PROJECTS
        });
    }

    /// For a change that this transaction only begins.
    pub fn expect_to_touch(&self, memories: u64) {
        self.touched.borrow_mut().count = memories;
    }

    /// For the entry that this transaction is to end with. It must be no memory's text.
    pub fn name_subject(&self, subject: impl ToString) {
        self.touched.borrow_mut().subject = Some(subject.to_string());
    }

    /// Completes the deed with what this transaction has touched.
    pub fn append_audit(&self, deed: Deed, at: Timestamp) -> Result<()> {
        let Touched { project, subject, memories, count } = self.touched.take();
        let sealed =
            self.codec.seal_fields(&Deed { subject, memories, memory_count: count, ..deed })?;
        // A head that was tampered with must not stop all writes; `verify_audit` reports it.
        let last: i64 =
            self.sql.one("SELECT COALESCE(MAX(number), 0) FROM audit", &[], |mut row| row.int())?;
        let (number, previous) = self.audit_head()?;
        let number = number.max(last) + 1;
        let hash = chained(&previous, number, at, project, &self.codec.open(&sealed)?);
        self.sql.execute(
            "INSERT INTO audit (number, at, project_id, deed, hash) VALUES (?1, ?2, ?3, ?4, ?5)",
            params![number, at, project.map(|key| key.0), &sealed, &hash],
        )?;
        self.set_setting(HEAD, &format!("{number} {}", hex::encode(hash)))
    }
}
