//! The durable queue of work derived from memories. A job names a memory and holds no text.

use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::MemoryKey;

use crate::sql::{in_projects, is_among, params};
use crate::{ModelKey, ProjectKey, Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobKind {
    /// Brings its chunks and keyword entries in step with its text. Its other jobs wait for this.
    Index,
    Embed,
    /// Looks for conflicts with other memories.
    Compare,
    /// Has the LLM read it.
    Read,
    /// Has the LLM write the reflections that cite it.
    Reflect,
}

impl JobKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Embed => "embed",
            Self::Compare => "compare",
            Self::Read => "read",
            Self::Reflect => "reflect",
        }
    }
}

/// The `run_at` of a job that waits for its memory to be embedded.
const WAITING: i64 = i64::MAX;
/// That of a job that is due, but comes after others.
pub(crate) const LAST: i64 = 1;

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Backlog {
    pub pending: u64,
    /// Those of the pending that have failed before.
    pub failed: u64,
}

impl Reader<'_> {
    pub fn backlog(&self, kind: JobKind, projects: Option<&[ProjectKey]>) -> Result<Backlog> {
        let within = projects.map_or_else(String::new, |_| {
            let condition = in_projects("m.project_id", projects);
            format!("AND EXISTS (SELECT 1 FROM memories m WHERE m.id = memory_id AND {condition})")
        });
        let sql = format!(
            "SELECT COUNT(*), COUNT(NULLIF(failures, 0)) FROM jobs WHERE kind = ?1 {within}"
        );
        self.sql.one(&sql, params![kind.name()], |mut row| {
            Ok(Backlog { pending: row.int()?, failed: row.int()? })
        })
    }

    pub fn has_more_jobs_than(&self, kind: JobKind, count: usize) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE kind = ?1 LIMIT 1 OFFSET ?2";
        Ok(self.sql.optional(sql, params![kind.name(), count], |_| Ok(()))?.is_some())
    }

    pub fn has_due_job(&self, kind: JobKind, now: Timestamp) -> Result<bool> {
        let sql = format!("SELECT 1 FROM jobs j WHERE kind = ?1 AND run_at <= ?2 AND {IS_INDEXED}");
        self.sql.exists(&sql, params![kind.name(), now])
    }

    /// Oldest first; with `memories`, only theirs. They need no lease, since doing one twice is harmless.
    pub fn index_jobs(&self, memories: Option<&[MemoryKey]>, limit: usize) -> Result<Vec<Job>> {
        let among = memories.map(|keys| is_among("memory_id", keys.iter().map(|key| key.0)));
        let sql = format!(
            "SELECT id, claim, memory_id FROM jobs WHERE kind = ?1 AND {} ORDER BY run_at, id LIMIT ?2",
            among.as_deref().unwrap_or("1 = 1")
        );
        let kind = JobKind::Index;
        self.sql.all(&sql, params![kind.name(), limit], |mut row| {
            Ok(Job {
                id: row.int()?,
                claim: row.int()?,
                kind,
                memory: MemoryKey(row.int()?),
                failures: 0,
            })
        })
    }

    /// False if the claim has lapsed.
    pub fn holds_job(&self, job: Job) -> Result<bool> {
        self.sql
            .exists("SELECT 1 FROM jobs WHERE id = ?1 AND claim = ?2", params![job.id, job.claim])
    }
}

impl Writer<'_> {
    pub fn enqueue(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.enqueue_for(0, kind, memory)
    }

    /// Behind those that are queued in the usual way, even later.
    pub fn enqueue_last(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.enqueue_for(LAST, kind, memory)
    }

    /// The job comes due when the memory's embedding job is finished.
    pub fn enqueue_after_embedding(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.enqueue_for(WAITING, kind, memory)
    }

    /// For one that the caller does itself. It comes due at `lease_end` unless it is finished.
    pub fn enqueue_claimed(
        &self,
        kind: JobKind,
        memory: MemoryKey,
        lease_end: Timestamp,
    ) -> Result<Job> {
        self.sql.one(
            &format!("{ENQUEUE} RETURNING id, claim"),
            params![kind.name(), memory.0, lease_end],
            |mut row| Ok(Job { id: row.int()?, claim: row.int()?, kind, memory, failures: 0 }),
        )
    }

    fn enqueue_for(&self, run_at: i64, kind: JobKind, memory: MemoryKey) -> Result<()> {
        self.sql.execute(ENQUEUE, params![kind.name(), memory.0, run_at])
    }

    /// For when nothing is going to be embedded.
    pub fn release_waiting_jobs(&self) -> Result<()> {
        self.sql.execute("UPDATE jobs SET run_at = 0 WHERE run_at = ?1", params![WAITING])
    }

    /// Queues each live memory in the range that lacks this model's vectors, newest first.
    pub fn enqueue_unembedded(&self, model: ModelKey, memories: Range<i64>) -> Result<()> {
        self.sql.execute(
            "INSERT INTO jobs (kind, memory_id, run_at)
             SELECT DISTINCT ?1, c.memory_id, 0 FROM chunks c
             WHERE c.memory_id >= ?3 AND c.memory_id < ?4 AND c.live = 1
                AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.chunk_id = c.id AND v.model_id = ?2)
             ORDER BY c.memory_id DESC
             ON CONFLICT DO NOTHING",
            params![JobKind::Embed.name(), model.0, memories.start, memories.end],
        )
    }

    /// Takes up to `limit` due jobs. Unless settled or renewed by `lease_end`, they come due again.
    pub fn claim_jobs(
        &self,
        kind: JobKind,
        limit: usize,
        now: Timestamp,
        lease_end: Timestamp,
    ) -> Result<Vec<Job>> {
        self.sql.all(
            &format!("UPDATE jobs SET run_at = ?4, claim = claim + 1 WHERE id IN (
                SELECT id FROM jobs j WHERE kind = ?1 AND run_at <= ?3 AND {IS_INDEXED} ORDER BY run_at, id LIMIT ?2)
             RETURNING id, claim, memory_id, failures"),
            params![kind.name(), limit, now, lease_end],
            |mut row| Ok(Job { id: row.int()?, claim: row.int()?, kind, memory: MemoryKey(row.int()?), failures: row.int()? }),
        )
    }

    pub fn renew_jobs(&self, jobs: &[Job], lease_end: Timestamp) -> Result<()> {
        jobs.iter().try_for_each(|job| self.postpone_job(*job, lease_end, job.failures))
    }

    /// False if the claim has lapsed, in which case the result must not be applied.
    pub fn finish_job(&self, job: Job) -> Result<bool> {
        let sql = "DELETE FROM jobs WHERE id = ?1 AND claim = ?2 RETURNING id";
        let is_ours = self.sql.optional(sql, params![job.id, job.claim], |_| Ok(()))?.is_some();
        if is_ours && job.kind == JobKind::Embed {
            let sql = "UPDATE jobs SET run_at = 0 WHERE memory_id = ?1 AND run_at = ?2";
            self.sql.execute(sql, params![job.memory.0, WAITING])?;
        }
        Ok(is_ours)
    }

    /// Gives the job back, to be run from `run_at`, with this count of failures.
    pub fn postpone_job(&self, job: Job, run_at: Timestamp, failures: u32) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = ?3, failures = ?4 WHERE id = ?1 AND claim = ?2";
        self.sql.execute(sql, params![job.id, job.claim, run_at, failures])
    }

    /// Makes those jobs of these memories that are waiting to be retried due now.
    pub fn retry_failed_jobs(&self, kind: JobKind, memories: Range<i64>) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = 0, failures = 0
                   WHERE memory_id >= ?2 AND memory_id < ?3 AND kind || '' = ?1 AND failures > 0";
        self.sql.execute(sql, params![kind.name(), memories.start, memories.end])
    }

    /// Makes every job due now, but for those that wait for another or were given up.
    pub(crate) fn release_all_jobs(&self) -> Result<()> {
        let sql =
            "UPDATE jobs SET run_at = 0, claim = claim + 1 WHERE run_at NOT IN (0, ?1, ?2, ?3)";
        self.sql.execute(sql, params![WAITING, LAST, Timestamp::MAX])
    }

    pub(crate) fn cancel_job(&self, kind: JobKind, memory: MemoryKey) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE memory_id = ?1 AND kind = ?2";
        self.sql.execute(sql, params![memory.0, kind.name()])
    }

    pub(crate) fn cancel_jobs(&self, memory: MemoryKey) -> Result<()> {
        self.sql.execute("DELETE FROM jobs WHERE memory_id = ?1", params![memory.0])
    }
}
