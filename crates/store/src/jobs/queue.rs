//! The durable queue of work derived from memories. A job names a memory and holds no text.

use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;

use crate::error::Result;
use crate::model::{ModelKey, ProjectSet};
use crate::sql::{Row, in_projects, limited_to, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobKind {
    /// Brings the memory's chunks and keyword entries in step with its text. Its other jobs wait for this.
    Index,
    Embed,
    /// Looks for conflicts with other memories.
    Compare,
    /// Has the LLM read the memory.
    Read,
    /// Has the LLM write the reflections that cite the memory.
    Reflect,
    /// Has the LLM say which earlier memories this one replaces.
    Settle,
}

impl JobKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Embed => "embed",
            Self::Compare => "compare",
            Self::Read => "read",
            Self::Reflect => "reflect",
            Self::Settle => "settle",
        }
    }
}

/// The `run_at` of a job that waits for its memory to be embedded.
const RUN_AFTER_EMBEDDING: i64 = i64::MAX;
/// The `run_at` of a job that is due, but comes after others.
pub(crate) const RUN_LAST: i64 = 1;

const IS_INDEXED: &str =
    "(SELECT 1 FROM jobs i WHERE i.memory_id = j.memory_id AND i.kind = 'index') IS NULL";
const ENQUEUE: &str = "INSERT INTO jobs (kind, memory_id, run_at) VALUES (?1, ?2, ?3)
    ON CONFLICT (memory_id, kind) DO UPDATE SET run_at = ?3, failures = 0, claim = jobs.claim + 1";

/// A claimed job. The claim lapses if the job is claimed again or queued afresh.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Job {
    id: i64,
    claim: i64,
    kind: JobKind,
    pub memory: MemoryKey,
    pub failures: u32,
}

const COLUMNS: &str = "id, claim, memory_id, failures";

fn read_job(kind: JobKind, row: &Row<'_>) -> Result<Job> {
    Ok(Job {
        id: row.get("id")?,
        claim: row.get("claim")?,
        kind,
        memory: row.get("memory_id")?,
        failures: row.get("failures")?,
    })
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Backlog {
    pub pending: u64,
    /// How many of the pending jobs have failed before.
    pub failed: u64,
}

impl Reader<'_> {
    pub fn backlog(&self, kind: JobKind, projects: &ProjectSet) -> Result<Backlog> {
        self.backlog_where(kind, projects, "")
    }

    /// Leaves out the jobs that have never been claimed, and are set for a later time.
    pub fn backlog_at(
        &self,
        kind: JobKind,
        projects: &ProjectSet,
        now: Timestamp,
    ) -> Result<Backlog> {
        let has_begun = format!("AND (run_at <= {} OR claim > 0)", now.as_microsecond());
        self.backlog_where(kind, projects, &has_begun)
    }

    fn backlog_where(
        &self,
        kind: JobKind,
        projects: &ProjectSet,
        condition: &str,
    ) -> Result<Backlog> {
        let within = format!(
            "AND EXISTS (SELECT 1 FROM memories m WHERE m.id = memory_id AND {})",
            in_projects("m.project_id", projects)
        );
        let sql = format!(
            "SELECT COUNT(*) AS pending, COUNT(NULLIF(failures, 0)) AS failed FROM jobs WHERE kind = ?1 {within} {condition}"
        );
        self.sql.one(&sql, params![kind.name()], |row| {
            Ok(Backlog { pending: row.get("pending")?, failed: row.get("failed")? })
        })
    }

    pub fn has_more_jobs_than(&self, kind: JobKind, count: usize) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE kind = ?1 LIMIT 1 OFFSET ?2";
        Ok(self.sql.row_count(sql, params![kind.name(), count])? > 0)
    }

    pub fn has_due_job(&self, kind: JobKind, now: Timestamp) -> Result<bool> {
        let sql = format!("SELECT 1 FROM jobs j WHERE kind = ?1 AND run_at <= ?2 AND {IS_INDEXED}");
        self.sql.exists(&sql, params![kind.name(), now])
    }

    /// Lists the oldest first. They need no lease, since doing one twice is harmless.
    pub fn index_jobs(&self, memories: Option<&[MemoryKey]>, limit: usize) -> Result<Vec<Job>> {
        let (kind, among) = (JobKind::Index, limited_to("memory_id", memories));
        let sql = format!(
            "SELECT {COLUMNS} FROM jobs WHERE kind = ?1 AND {among} ORDER BY run_at, id LIMIT ?2"
        );
        self.sql.all(&sql, params![kind.name(), limit], |row| read_job(kind, row))
    }

    /// Whether the claim on the job still stands.
    pub fn holds_job(&self, job: Job) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE id = ?1 AND claim = ?2";
        self.sql.exists(sql, params![job.id, job.claim])
    }
}

impl Writer<'_> {
    pub fn enqueue(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.sql.execute(ENQUEUE, params![kind.name(), memory, 0_i64])
    }

    /// The job runs after all that are queued in the usual way, even those that are queued later.
    pub fn enqueue_last(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.sql.execute(ENQUEUE, params![kind.name(), memory, RUN_LAST])
    }

    /// The job comes due when the memory's embedding job is finished.
    pub fn enqueue_after_embedding(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.sql.execute(ENQUEUE, params![kind.name(), memory, RUN_AFTER_EMBEDDING])
    }

    /// Queues a job that the caller may do itself. It comes due at `lease_end` unless it is finished.
    pub fn enqueue_claimed(
        &self,
        kind: JobKind,
        memory: MemoryKey,
        lease_end: Timestamp,
    ) -> Result<Job> {
        let sql = format!("{ENQUEUE} RETURNING {COLUMNS}");
        self.sql.one(&sql, params![kind.name(), memory, lease_end], |row| read_job(kind, row))
    }

    /// Call this when nothing is going to be embedded.
    pub fn release_waiting_jobs(&self) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = 0 WHERE run_at = ?1";
        self.sql.execute(sql, params![RUN_AFTER_EMBEDDING])
    }

    /// Queues each live memory in the range that lacks this model's vectors, newest first.
    pub fn enqueue_unembedded(&self, model: ModelKey, memories: Range<i64>) -> Result<()> {
        let sql = "INSERT INTO jobs (kind, memory_id, run_at)
            SELECT DISTINCT ?1, c.memory_id, 0 FROM chunks c
            WHERE c.memory_id >= ?3 AND c.memory_id < ?4 AND c.live = 1
                AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.chunk_id = c.id AND v.model_id = ?2)
            ORDER BY c.memory_id DESC
            ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![JobKind::Embed.name(), model, memories.start, memories.end])
    }

    /// Takes up to `limit` due jobs. Unless settled or renewed by `lease_end`, they come due again.
    pub fn claim_jobs(
        &self,
        kind: JobKind,
        limit: usize,
        now: Timestamp,
        lease_end: Timestamp,
    ) -> Result<Vec<Job>> {
        let sql = format!(
            "UPDATE jobs SET run_at = ?4, claim = claim + 1 WHERE id IN (
                SELECT id FROM jobs j WHERE kind = ?1 AND run_at <= ?3 AND {IS_INDEXED} ORDER BY run_at, id LIMIT ?2)
             RETURNING {COLUMNS}"
        );
        self.sql.all(&sql, params![kind.name(), limit, now, lease_end], |row| read_job(kind, row))
    }

    pub fn renew_jobs(&self, jobs: &[Job], lease_end: Timestamp) -> Result<()> {
        jobs.iter().try_for_each(|job| self.postpone_job(*job, lease_end, job.failures))
    }

    /// Returns false if the claim has lapsed, in which case the result must not be applied.
    pub fn finish_job(&self, job: Job) -> Result<bool> {
        let sql = "DELETE FROM jobs WHERE id = ?1 AND claim = ?2 RETURNING id";
        let is_ours = self.sql.row_count(sql, params![job.id, job.claim])? > 0;
        if is_ours && job.kind == JobKind::Embed {
            let sql = "UPDATE jobs SET run_at = 0 WHERE memory_id = ?1 AND run_at = ?2";
            self.sql.execute(sql, params![job.memory, RUN_AFTER_EMBEDDING])?;
        }
        Ok(is_ours)
    }

    /// Ends a job that has no result to apply, without waiting to hear whether its claim stood.
    pub fn drop_job(&self, job: Job) -> Result<()> {
        self.sql
            .execute("DELETE FROM jobs WHERE id = ?1 AND claim = ?2", params![job.id, job.claim])
    }

    /// Gives the job back, to be run from `run_at`, with this count of failures.
    pub fn postpone_job(&self, job: Job, run_at: Timestamp, failures: u32) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = ?3, failures = ?4 WHERE id = ?1 AND claim = ?2";
        self.sql.execute(sql, params![job.id, job.claim, run_at, failures])
    }

    /// Makes these memories' failed jobs due now.
    pub fn retry_failed_jobs(&self, kind: JobKind, memories: Range<i64>) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = 0, failures = 0
                   WHERE memory_id >= ?2 AND memory_id < ?3 AND kind || '' = ?1 AND failures > 0";
        self.sql.execute(sql, params![kind.name(), memories.start, memories.end])
    }

    /// Makes every job due now, except those that wait for another or were given up.
    pub(crate) fn release_all_jobs(&self) -> Result<()> {
        let sql =
            "UPDATE jobs SET run_at = 0, claim = claim + 1 WHERE run_at NOT IN (0, ?1, ?2, ?3)";
        self.sql.execute(sql, params![RUN_AFTER_EMBEDDING, RUN_LAST, Timestamp::MAX])
    }

    pub(crate) fn revoke_job_claims(&self, memory: MemoryKey) -> Result<()> {
        self.sql.execute("UPDATE jobs SET claim = claim + 1 WHERE memory_id = ?1", params![memory])
    }

    pub(crate) fn cancel_job(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE memory_id = ?1 AND kind = ?2";
        self.sql.execute(sql, params![memory, kind.name()])
    }

    pub(crate) fn cancel_jobs(&self, memory: MemoryKey) -> Result<()> {
        self.sql.execute("DELETE FROM jobs WHERE memory_id = ?1", params![memory])
    }
}
