//! Keeps `memory_totals` and `label_totals` equal to the sums over all memories.
//!
//! A transaction subtracts a memory before it first changes it, and adds it again as it ends. It holds
//! the lock of the memory's project meanwhile, so no other write changes the same rows.

use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Admission;

use crate::error::{Result, StoreError};
use crate::model::{Lock, ProjectKey, ProjectSet};
use crate::sql::{Value, in_projects, params, row_ids};
use crate::transaction::{Reader, Writer};

/// Scores are summed as whole numbers, so that subtracting one leaves nothing behind.
pub(super) const SCORE_SCALE: f64 = 1e9;
const SCORES: [&str; 4] = ["admission", "novelty", "specificity", "kind_weight"];
const IS_TRASHED: &str = "m.deleted_at IS NOT NULL";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Totals {
    Memories,
    Labels,
}

impl Totals {
    const ALL: [Self; 2] = [Self::Memories, Self::Labels];

    fn table(self) -> &'static str {
        match self {
            Self::Memories => "memory_totals",
            Self::Labels => "label_totals",
        }
    }

    fn key(self) -> &'static str {
        match self {
            Self::Memories => "project_id, kind, tier, is_trashed",
            Self::Labels => "facet, project_id, label_key",
        }
    }

    pub(super) fn sums(self) -> Vec<&'static str> {
        match self {
            Self::Memories => [&["memories", "uses", "low_admission"][..], &SCORES].concat(),
            Self::Labels => vec!["memories"],
        }
    }

    /// Selects the table's rows for the memories `m` that meet `condition`, with `sign` before each sum.
    fn select(self, sign: &str, is_trashed: &str, condition: &str) -> String {
        let score =
            |name| format!("{sign}SUM(CAST(ROUND({name} * {SCORE_SCALE:e}) AS BIGINT)) AS {name}");
        match self {
            Self::Memories => format!(
                "SELECT m.project_id, m.kind, m.tier, CASE WHEN {is_trashed} THEN 1 ELSE 0 END AS is_trashed, \
                 {sign}COUNT(*) AS memories, {sign}SUM(uses) AS uses, \
                 {sign}COUNT(CASE WHEN admission < {} THEN 1 END) AS low_admission, {} \
                 FROM memories m CROSS JOIN standing s WHERE s.memory_id = m.id AND {condition} GROUP BY 1, 2, 3, 4",
                Admission::LOW,
                SCORES.map(score).join(", ")
            ),
            Self::Labels => format!(
                "SELECT l.facet, m.project_id, l.label_key, {sign}COUNT(*) AS memories, MIN(m.id) AS first_id \
                 FROM memories m CROSS JOIN labels l \
                 WHERE l.memory_id = m.id AND l.facet IS NOT NULL AND NOT ({is_trashed}) AND {condition} GROUP BY 1, 2, 3"
            ),
        }
    }
}

impl Reader<'_> {
    /// Selects from the totals of these projects. While a change to them is under way, the memories are summed instead.
    pub(super) fn totals_sql(&self, totals: Totals, projects: &ProjectSet) -> Result<String> {
        let within = in_projects("project_id", projects);
        if !self.is_trashing_in(projects)? && self.uncounted.borrow()[totals as usize].is_empty() {
            return Ok(format!("FROM {} WHERE {within}", totals.table()));
        }
        let (is_trashed, is_kept) =
            (self.is_in_trash_sql("m")?, self.is_not_being_purged_sql("m")?);
        Ok(format!("FROM ({}) summed WHERE {within}", totals.select("", &is_trashed, &is_kept)))
    }

    /// Reads every memory, and fails if the totals differ from their sums.
    pub fn check_totals(&self) -> Result<()> {
        for totals in Totals::ALL {
            // The databases round a half differently, and a store may have been copied from the other.
            let counts = totals.sums().into_iter().filter(|name| !SCORES.contains(name));
            let columns = Vec::from_iter([totals.key()].into_iter().chain(counts)).join(", ");
            let [kept, summed] =
                [totals.table(), &format!("({})", totals.select("", IS_TRASHED, "1 = 1"))]
                    .map(|rows| format!("SELECT {columns} FROM {rows} t"));
            for (one, other) in [(&kept, &summed), (&summed, &kept)] {
                if self
                    .sql
                    .exists(&format!("SELECT 1 FROM ({one} EXCEPT {other}) differing"), &[])?
                {
                    return Err(StoreError::Miscounted);
                }
            }
        }
        let is_misplaced = "SELECT 1 FROM conflicts c
            WHERE earlier_project <> (SELECT project_id FROM memories m WHERE m.id = c.earlier_id)
                OR later_project <> (SELECT project_id FROM memories m WHERE m.id = c.later_id)";
        if self.sql.exists(is_misplaced, &[])? { Err(StoreError::Miscounted) } else { Ok(()) }
    }
}

impl Writer<'_> {
    pub(crate) fn count_new(&self, memory: MemoryKey) {
        self.uncounted.borrow_mut().iter_mut().for_each(|own| _ = own.insert(memory, false));
    }

    /// Call this before a memory is replaced, moved, trashed or erased. [`Self::touch`] checks the lock.
    pub(crate) fn uncount(&self, memory: MemoryKey) -> Result<()> {
        Totals::ALL.into_iter().try_for_each(|totals| self.subtract(totals, memory))
    }

    /// Call this before a memory's tier, use or score changes.
    pub(super) fn uncount_lifecycle(&self, memory: MemoryKey) -> Result<()> {
        if self.is_counted(Totals::Memories, memory) && self.lock != Lock::Store {
            let sql = "SELECT project_id FROM memories WHERE id = ?1";
            let project = self.sql.optional_value::<ProjectKey>(sql, params![memory])?;
            if project.is_some_and(|project| self.lock != Lock::Project(project.shared())) {
                self.require_store_lock()?;
            }
        }
        self.subtract(Totals::Memories, memory)
    }

    /// Adds the memories that this transaction has made or changed.
    pub(crate) fn flush_totals(&self) -> Result<()> {
        for (totals, memories) in Totals::ALL.into_iter().zip(self.uncounted.take()) {
            if !memories.is_empty() {
                self.add_to(
                    totals,
                    "",
                    &self.sql.is_listed("m.id", "?1"),
                    params![&row_ids(memories.keys())],
                )?;
            }
            if memories.into_values().any(|was_subtracted| was_subtracted) {
                self.sql
                    .execute(&format!("DELETE FROM {} WHERE memories = 0", totals.table()), &[])?;
            }
        }
        Ok(())
    }

    pub(crate) fn rebuild_totals(&self) -> Result<()> {
        self.uncounted.take();
        let sql = "UPDATE conflicts SET earlier_project = (SELECT project_id FROM memories m WHERE m.id = earlier_id),
            later_project = (SELECT project_id FROM memories m WHERE m.id = later_id)";
        self.sql.execute(sql, &[])?;
        Totals::ALL.into_iter().try_for_each(|totals| {
            self.sql.execute(&format!("DELETE FROM {}", totals.table()), &[])?;
            self.add_to(totals, "", "1 = 1", &[])
        })
    }

    fn subtract(&self, totals: Totals, memory: MemoryKey) -> Result<()> {
        if !self.is_counted(totals, memory) {
            return Ok(());
        }
        self.uncounted.borrow_mut()[totals as usize].insert(memory, true);
        self.add_to(totals, "-", "m.id = ?1", params![memory])
    }

    fn is_counted(&self, totals: Totals, memory: MemoryKey) -> bool {
        !self.uncounted.borrow()[totals as usize].contains_key(&memory)
    }

    fn add_to(
        &self,
        totals: Totals,
        sign: &str,
        condition: &str,
        params: &[Value<'_>],
    ) -> Result<()> {
        let sums =
            totals.sums().into_iter().map(|name| format!("{name} = t.{name} + excluded.{name}"));
        let first = "first_id = CASE WHEN excluded.first_id < t.first_id THEN excluded.first_id ELSE t.first_id END";
        let sums = sums.chain((totals == Totals::Labels).then(|| first.to_owned()));
        let sql = format!(
            "INSERT INTO {} AS t {} ON CONFLICT ({}) DO UPDATE SET {}",
            totals.table(),
            totals.select(sign, IS_TRASHED, condition),
            totals.key(),
            Vec::from_iter(sums).join(", ")
        );
        self.sql.execute(&sql, params)
    }
}
