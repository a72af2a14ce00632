//! Work on the store as a whole that is due at some time, and that only one server is to do.

use jiff::Timestamp;

use crate::sql::params;
use crate::{Reader, Result, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    /// See [`crate::Store::scrub`].
    Scrub,
    Maintain,
    BackUp,
}

impl Chore {
    fn name(self) -> &'static str {
        match self {
            Self::Scrub => "scrub",
            Self::Maintain => "maintain",
            Self::BackUp => "back up",
        }
    }
}

/// It lapses if the chore is claimed again or scheduled afresh.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChoreClaim(Chore, i64);

impl Reader<'_> {
    pub fn is_due(&self, chore: Chore, now: Timestamp) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM chores WHERE name = ?1 AND due_at <= ?2";
        Ok(self.sql.count(sql, params![chore.name(), now])? > 0)
    }
}

impl Writer<'_> {
    /// If it is scheduled for an earlier time, that stands.
    pub fn schedule(&self, chore: Chore, due_at: Timestamp) -> Result<()> {
        self.sql.execute(
            "INSERT INTO chores (name, due_at, claim) VALUES (?1, ?2, 0) ON CONFLICT (name) DO UPDATE
             SET due_at = CASE WHEN chores.due_at < ?2 THEN chores.due_at ELSE ?2 END, claim = chores.claim + 1",
            params![chore.name(), due_at],
        )
    }

    /// For one that recurs: it does nothing if the chore has ever been scheduled.
    pub fn schedule_first(&self, chore: Chore, due_at: Timestamp) -> Result<()> {
        let sql =
            "INSERT INTO chores (name, due_at, claim) VALUES (?1, ?2, 0) ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![chore.name(), due_at])
    }

    /// `None` unless it is due. Unless finished or renewed by `lease_end`, it comes due again.
    pub fn claim_chore(
        &self,
        chore: Chore,
        now: Timestamp,
        lease_end: Timestamp,
    ) -> Result<Option<ChoreClaim>> {
        self.sql.optional(
            "UPDATE chores SET due_at = ?3, claim = claim + 1 WHERE name = ?1 AND due_at <= ?2 RETURNING claim",
            params![chore.name(), now, lease_end],
            |mut row| Ok(ChoreClaim(chore, row.int()?)),
        )
    }

    pub fn renew_chore(
        &self,
        ChoreClaim(chore, claim): ChoreClaim,
        lease_end: Timestamp,
    ) -> Result<()> {
        let sql = "UPDATE chores SET due_at = ?3 WHERE name = ?1 AND claim = ?2";
        self.sql.execute(sql, params![chore.name(), claim, lease_end])
    }

    /// The row stays, so that no later claim can equal one that has lapsed.
    pub fn finish_chore(&self, claim: ChoreClaim, due_again_at: Option<Timestamp>) -> Result<()> {
        self.renew_chore(claim, due_again_at.unwrap_or(Timestamp::MAX))
    }
}
