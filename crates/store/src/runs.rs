//! The record of what maintenance has done, from which it can be undone. It holds no text.

use jiff::Timestamp;
use lorekeep_types::requests::Paging;
use lorekeep_types::{Action, MemoryId, Run, Tally};

use crate::sql::{Row, params};
use crate::{Reader, Result, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub row: i64,
    pub memory: MemoryId,
    /// The version that the run last left the memory at.
    pub version: u32,
    pub taken_at: Timestamp,
    pub action: Action,
    /// The one that it made.
    pub reflection: Option<i64>,
}

impl Reader<'_> {
    /// Newest first, and without their changes.
    pub fn runs(&self, paging: Paging) -> Result<Vec<Run>> {
        self.runs_where(&format!(
            "id < {} ORDER BY id DESC LIMIT {}",
            paging.after.row,
            paging.fetched()
        ))
    }

    pub fn run(&self, id: i64) -> Result<Option<Run>> {
        Ok(self.runs_where(&format!("id = {id}"))?.pop())
    }

    /// The last first, from before the row `before`.
    pub fn run_steps(&self, run: i64, before: i64, limit: usize) -> Result<Vec<Step>> {
        let sql = "SELECT id, public_id, version, taken_at, action, reflection_id FROM steps
                   WHERE run_id = ?1 AND id < ?2 ORDER BY id DESC LIMIT ?3";
        self.sql.all(sql, params![run, before, limit], |mut row| {
            Ok(Step {
                row: row.int()?,
                memory: row.id()?,
                version: row.int()?,
                taken_at: row.time()?,
                action: self.codec.open_json(row.blob()?)?,
                reflection: row.nullable(Row::int)?,
            })
        })
    }

    fn runs_where(&self, condition: &str) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT id, scheduled, started_at, judged_at, undone_at, tally FROM runs WHERE {condition}"
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(Run {
                id: Some(row.int()?),
                scheduled: row.flag()?,
                started_at: row.time()?,
                now: row.time()?,
                undone_at: row.nullable(Row::time)?,
                tally: self.codec.open_json(row.blob()?)?,
                dry_run: false,
                changes: Vec::new(),
                next_cursor: None,
            })
        })
    }
}

impl Writer<'_> {
    pub fn add_run(&self, run: &Run) -> Result<i64> {
        self.sql.one(
            "INSERT INTO runs (scheduled, started_at, judged_at, tally) VALUES (?1, ?2, ?3, ?4) RETURNING id",
            params![run.scheduled, run.started_at, run.now, &self.codec.seal_json(&run.tally)?],
            |mut row| row.int(),
        )
    }

    pub fn set_tally(&self, run: i64, tally: Tally) -> Result<()> {
        self.sql.execute(
            "UPDATE runs SET tally = ?2 WHERE id = ?1",
            params![run, &self.codec.seal_json(&tally)?],
        )
    }

    pub fn add_step(&self, run: i64, step: &Step) -> Result<()> {
        self.sql.execute(
            "INSERT INTO steps (run_id, public_id, version, taken_at, action, reflection_id)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![
                run,
                step.memory.as_str(),
                step.version,
                step.taken_at,
                &self.codec.seal_json(&step.action)?,
                step.reflection
            ],
        )
    }

    /// For a version that maintenance, or the undoing of it, has made: it is no edit by anyone else.
    pub fn follow_version(&self, memory: &MemoryId, (old, new): (u32, u32)) -> Result<()> {
        self.sql.execute(
            "UPDATE steps SET version = ?3 WHERE public_id = ?1 AND version = ?2",
            params![memory.as_str(), old, new],
        )
    }

    pub fn mark_undone(&self, run: i64, now: Timestamp) -> Result<()> {
        self.sql.execute("UPDATE runs SET undone_at = ?2 WHERE id = ?1", params![run, now])
    }

    /// As many as there is room for. True if none is left.
    pub fn drop_runs_before(&self, time: Timestamp) -> Result<bool> {
        let old = format!("SELECT id FROM runs WHERE started_at < {}", time.as_microsecond());
        let steps = format!("SELECT id FROM steps WHERE run_id IN ({old}) LIMIT 200");
        let is_done = self
            .repeat_while_room(&format!("DELETE FROM steps WHERE id IN ({steps}) RETURNING id"))?;
        if is_done {
            self.sql.execute(&format!("DELETE FROM runs WHERE id IN ({old})"), &[])?;
        }
        Ok(is_done)
    }
}
