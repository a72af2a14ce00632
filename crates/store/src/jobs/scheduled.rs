//! Work on the store as a whole that is due at some time, and that only one server is to do.

use jiff::Timestamp;

use super::queue::JobKind;
use crate::error::Result;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScheduledJob {
    /// Runs `Store::scrub`.
    Scrub,
    Maintain,
    BackUp,
}

impl ScheduledJob {
    fn name(self) -> &'static str {
        match self {
            Self::Scrub => "scrub",
            Self::Maintain => "maintain",
            Self::BackUp => "back up",
        }
    }
}

/// A claim lapses if the job is claimed again or scheduled afresh.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ScheduledJobClaim(ScheduledJob, i64);

impl Reader<'_> {
    pub fn is_due(&self, job: ScheduledJob, now: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM chores WHERE name = ?1 AND due_at <= ?2";
        self.sql.exists(sql, params![job.name(), now])
    }

    pub fn due_at(&self, job: ScheduledJob) -> Result<Option<Timestamp>> {
        self.sql.optional_value("SELECT due_at FROM chores WHERE name = ?1", params![job.name()])
    }

    /// Returns when a running task, a job of one of these kinds or a scheduled job next needs a server.
    /// A scheduled job that is overdue does not count, since no server may be set to do it.
    pub fn next_due(&self, kinds: &[JobKind], now: Timestamp) -> Result<Timestamp> {
        let of_kind = |kind: &JobKind| {
            format!(" UNION ALL SELECT MIN(run_at) FROM jobs WHERE kind = '{}'", kind.name())
        };
        let sql = format!(
            "SELECT MIN(due) FROM (SELECT MIN(due_at) AS due FROM chores WHERE due_at > ?1
                UNION ALL SELECT 0 FROM tasks WHERE task IS NOT NULL {}) AS times",
            String::from_iter(kinds.iter().map(of_kind))
        );
        let due: Option<i64> = self.sql.value(&sql, params![now])?;
        Ok(due.and_then(|due| Timestamp::from_microsecond(due).ok()).unwrap_or(Timestamp::MAX))
    }
}

impl Writer<'_> {
    /// If the job is already scheduled for an earlier time, that stands.
    pub fn schedule(&self, job: ScheduledJob, due_at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO chores (name, due_at, claim) VALUES (?1, ?2, 0) ON CONFLICT (name) DO UPDATE
            SET due_at = CASE WHEN chores.due_at < ?2 THEN chores.due_at ELSE ?2 END, claim = chores.claim + 1";
        self.sql.execute(sql, params![job.name(), due_at])
    }

    /// Starts a recurring job. It does nothing if the job has ever been scheduled.
    pub fn schedule_first(&self, job: ScheduledJob, due_at: Timestamp) -> Result<()> {
        let sql =
            "INSERT INTO chores (name, due_at, claim) VALUES (?1, ?2, 0) ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![job.name(), due_at])
    }

    /// Claims the job if it is due. Unless finished or renewed by `lease_end`, it comes due again.
    pub fn claim_scheduled_job(
        &self,
        job: ScheduledJob,
        now: Timestamp,
        lease_end: Timestamp,
    ) -> Result<Option<ScheduledJobClaim>> {
        let sql = "UPDATE chores SET due_at = ?3, claim = claim + 1 WHERE name = ?1 AND due_at <= ?2 RETURNING claim";
        let claim = self.sql.optional_value(sql, params![job.name(), now, lease_end])?;
        Ok(claim.map(|claim| ScheduledJobClaim(job, claim)))
    }

    pub fn renew_scheduled_job(
        &self,
        ScheduledJobClaim(job, claim): ScheduledJobClaim,
        lease_end: Timestamp,
    ) -> Result<()> {
        let sql = "UPDATE chores SET due_at = ?3 WHERE name = ?1 AND claim = ?2";
        self.sql.execute(sql, params![job.name(), claim, lease_end])
    }

    /// The row stays, so that no later claim can equal one that has lapsed.
    pub fn finish_scheduled_job(
        &self,
        claim: ScheduledJobClaim,
        due_again_at: Option<Timestamp>,
    ) -> Result<()> {
        self.renew_scheduled_job(claim, due_again_at.unwrap_or(Timestamp::MAX))
    }
}
