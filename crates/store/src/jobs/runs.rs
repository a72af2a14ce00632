//! The record of what maintenance has done, from which it can be undone. It holds no text.

use jiff::Timestamp;
use lorekeep_types::requests::Paging;
use lorekeep_types::{Action, MemoryId, Run, Tally};

use crate::error::Result;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct RunStep {
    pub row: i64,
    pub memory: MemoryId,
    /// The version that the run last left the memory at.
    pub version: u32,
    pub taken_at: Timestamp,
    pub action: Action,
    /// The reflection that this step made.
    pub reflection: Option<i64>,
}

impl Reader<'_> {
    /// Lists the newest first, without their changes.
    pub fn runs(&self, paging: Paging) -> Result<Vec<Run>> {
        let (before, limit) = (paging.after.row, paging.fetched());
        self.runs_where(&format!("id < {before} ORDER BY id DESC LIMIT {limit}"))
    }

    pub fn run(&self, id: i64) -> Result<Option<Run>> {
        Ok(self.runs_where(&format!("id = {id}"))?.pop())
    }

    /// Lists the last step first, from before the row `before`.
    pub fn run_steps(&self, run: i64, before: i64, limit: usize) -> Result<Vec<RunStep>> {
        let sql = "SELECT id, public_id, version, taken_at, action, reflection_id FROM steps
                   WHERE run_id = ?1 AND id < ?2 ORDER BY id DESC LIMIT ?3";
        self.sql.all(sql, params![run, before, limit], |row| {
            Ok(RunStep {
                row: row.get("id")?,
                memory: row.get("public_id")?,
                version: row.get("version")?,
                taken_at: row.get("taken_at")?,
                action: self.codec.open_json(row.get("action")?)?,
                reflection: row.get("reflection_id")?,
            })
        })
    }

    fn runs_where(&self, condition: &str) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT id, scheduled, started_at, judged_at, undone_at, tally FROM runs WHERE {condition}"
        );
        self.sql.all(&sql, &[], |row| {
            Ok(Run {
                id: Some(row.get("id")?),
                scheduled: row.get("scheduled")?,
                started_at: row.get("started_at")?,
                now: row.get("judged_at")?,
                undone_at: row.get("undone_at")?,
                tally: self.codec.open_json(row.get("tally")?)?,
                dry_run: false,
                changes: Vec::new(),
                next_cursor: None,
                digest: None,
            })
        })
    }
}

impl Writer<'_> {
    pub fn add_run(&self, run: &Run) -> Result<i64> {
        let sql =
            "INSERT INTO runs (scheduled, started_at, judged_at, tally) VALUES (?1, ?2, ?3, ?4)";
        let tally = self.codec.seal_json(&run.tally)?;
        self.sql.insert(sql, params![run.scheduled, run.started_at, run.now, &tally])
    }

    pub fn set_tally(&self, run: i64, tally: Tally) -> Result<()> {
        let sql = "UPDATE runs SET tally = ?2 WHERE id = ?1";
        self.sql.execute(sql, params![run, &self.codec.seal_json(&tally)?])
    }

    pub fn add_step(&self, run: i64, step: &RunStep) -> Result<()> {
        let sql = "INSERT INTO steps (run_id, public_id, version, taken_at, action, reflection_id)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let action = self.codec.seal_json(&step.action)?;
        let row = params![run, &step.memory, step.version, step.taken_at, &action, step.reflection];
        self.sql.execute(sql, row)
    }

    /// Records that maintenance or an undo made the new version, so that it is not taken for someone's edit.
    pub fn follow_version(&self, memory: &MemoryId, (old, new): (u32, u32)) -> Result<()> {
        let sql = "UPDATE steps SET version = ?3 WHERE public_id = ?1 AND version = ?2";
        self.sql.execute(sql, params![memory, old, new])
    }

    pub fn mark_undone(&self, run: i64, now: Timestamp) -> Result<()> {
        self.sql.execute("UPDATE runs SET undone_at = ?2 WHERE id = ?1", params![run, now])
    }

    /// Drops as many as the budget allows, and returns whether that was all.
    pub fn drop_runs_before(&self, time: Timestamp) -> Result<bool> {
        let old = format!("SELECT id FROM runs WHERE started_at < {}", time.as_microsecond());
        let is_done = self.delete_in_steps("steps", &format!("run_id IN ({old})"), 200)?;
        if is_done {
            self.sql.execute(&format!("DELETE FROM runs WHERE id IN ({old})"), &[])?;
        }
        Ok(is_done)
    }
}
