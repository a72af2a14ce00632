//! What the LLM has made of each memory, and how much it has been used.

use std::ops::Range;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::{Choice, Kind, Suggested};

use crate::error::Result;
use crate::jobs::{JobKind, RUN_LAST};
use crate::sql::params;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LlmUsage {
    pub requests: u32,
    pub tokens: u64,
}

/// Days are counted in UTC.
fn day(time: Timestamp) -> i64 {
    time.as_second().div_euclid(86_400)
}

impl Reader<'_> {
    pub fn suggestions(&self, memory: MemoryKey) -> Result<Option<Suggested>> {
        let sql = "SELECT suggested FROM readings WHERE memory_id = ?1";
        self.optional_json(sql, params![memory])
    }

    pub fn read_by_llm(&self) -> Result<Vec<MemoryKey>> {
        self.sql.values("SELECT memory_id FROM readings ORDER BY memory_id DESC", &[])
    }

    pub fn llm_usage(&self, now: Timestamp) -> Result<LlmUsage> {
        let sql = "SELECT requests, tokens FROM llm_usage WHERE day = ?1";
        let usage = self.sql.optional(sql, params![day(now)], |row| {
            Ok(LlmUsage { requests: row.get("requests")?, tokens: row.get("tokens")? })
        });
        Ok(usage?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub(crate) fn put_suggestions(&self, memory: MemoryKey, suggested: &Suggested) -> Result<()> {
        let sql = "INSERT INTO readings (memory_id, suggested) VALUES (?1, ?2)
            ON CONFLICT (memory_id) DO UPDATE SET suggested = excluded.suggested";
        self.sql.execute(sql, params![memory, &self.codec.seal_fields(suggested)?])
    }

    /// This also cancels a reading that is under way, since that is of the old text too.
    pub(crate) fn drop_suggestions(&self, memory: MemoryKey) -> Result<()> {
        self.sql.execute("DELETE FROM readings WHERE memory_id = ?1", params![memory])?;
        self.cancel_job(JobKind::Read, memory)
    }

    /// Queues the live memories in the range, of these kinds, that the LLM has not read, newest first.
    pub fn enqueue_unread(&self, kinds: &[Kind], memories: Range<i64>) -> Result<()> {
        let kinds = kinds.iter().map(|kind| kind.name()).join("', '");
        let sql = format!(
            "INSERT INTO jobs (kind, memory_id, run_at) SELECT ?1, m.id, ?2 FROM memories m
             WHERE m.id >= ?3 AND m.id < ?4 AND m.deleted_at IS NULL AND m.kind IN ('{kinds}')
                AND NOT EXISTS (SELECT 1 FROM readings r WHERE r.memory_id = m.id)
             ORDER BY m.id DESC ON CONFLICT DO NOTHING"
        );
        let params = params![JobKind::Read.name(), RUN_LAST, memories.start, memories.end];
        self.sql.execute(&sql, params)
    }

    /// `requests` is negative to take back a request that was never sent.
    pub fn count_llm_usage(&self, now: Timestamp, requests: i64, tokens: u32) -> Result<()> {
        let sql = "INSERT INTO llm_usage (day, requests, tokens) VALUES (?1, ?2, ?3) ON CONFLICT (day) DO UPDATE
            SET requests = llm_usage.requests + excluded.requests, tokens = llm_usage.tokens + excluded.tokens";
        self.sql.execute(sql, params![day(now), requests, tokens])
    }
}
