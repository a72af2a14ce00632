//! Candidates from GIN over our own terms, and from HNSW over the sign bits of vectors.

use lorekeep_search::{ChunkKey, MemoryKey, Posting, Quantized};
use lorekeep_types::Choice;

use super::pgvector::Pgvector;
use crate::sql::{Admission, ChunkFacts, IndexChange, Transaction, in_projects, params};
use crate::{ModelKey, Result};

/// Up to this many chunks are all measured, which is exact and no slower.
const SCANNED: u64 = 4000;

/// In bits.
pub(super) fn width(vector: &Quantized) -> usize {
    64 * vector.signs().count()
}

fn bits(vector: &Quantized) -> String {
    format!("X'{}'", vector.signs().map(|word| format!("{word:016x}")).collect::<String>())
}

pub(super) fn apply(sql: &dyn Transaction, change: IndexChange) -> Result<()> {
    match change {
        IndexChange::AddChunk { chunk, facts, term_keys } => {
            add_chunk(sql, chunk, facts, &term_keys)
        }
        IndexChange::UpdateChunk { chunk, facts, term_keys, .. } => {
            remove_chunk(sql, chunk)?;
            add_chunk(sql, chunk, facts, &term_keys)
        }
        IndexChange::RetireChunk { chunk, .. } => remove_chunk(sql, chunk),
        IndexChange::AddVector { model, chunk, vector } => sql.execute(
            &format!("INSERT INTO signs VALUES (?1, ?2, {})", bits(&vector)),
            params![chunk.0, model.0],
        ),
        IndexChange::ReviveVector(_) | IndexChange::UseModel(_) => Ok(()),
    }
}

fn add_chunk(
    sql: &dyn Transaction,
    chunk: ChunkKey,
    facts: ChunkFacts,
    term_keys: &[i64],
) -> Result<()> {
    let terms: Vec<_> = term_keys.iter().map(i64::to_string).collect();
    sql.execute(
        "INSERT INTO live_chunks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, CAST(?10 AS BIGINT[]))",
        params![
            chunk.0,
            facts.memory.0,
            facts.project.0,
            facts.kind.name(),
            facts.at,
            facts.expires_at,
            facts.place.map(|place| place.thread),
            facts.place.map(|place| place.position),
            u32::from(facts.length),
            format!("{{{}}}", terms.join(",")).as_str(),
        ],
    )
}

fn remove_chunk(sql: &dyn Transaction, chunk: ChunkKey) -> Result<()> {
    sql.execute("DELETE FROM live_chunks WHERE chunk_id = ?1", params![chunk.0])
}

pub(super) fn postings(
    sql: &dyn Transaction,
    term_key: i64,
    admit: &Admission,
    before: ChunkKey,
    limit: usize,
) -> Result<Vec<Posting>> {
    // With `+ 0`, the planner cannot walk the primary key in search of a rare term.
    let query = format!(
        "SELECT m.chunk_id, m.id, m.thread_id, m.position, m.at, m.length FROM live_chunks m
         WHERE m.terms @> ARRAY[?1] AND m.chunk_id + 0 < ?3 AND {} ORDER BY m.chunk_id + 0 DESC LIMIT ?2",
        admit.condition()
    );
    sql.all(&query, params![term_key, limit, before.0], |mut row| {
        Ok(Posting {
            chunk: ChunkKey(row.int()?),
            memory: MemoryKey(row.int()?),
            place: row.place()?,
            at: row.time()?,
            length: row.int()?,
        })
    })
}

pub(super) fn nearest(
    sql: &dyn Transaction,
    pgvector: &Pgvector,
    model: ModelKey,
    query: &Quantized,
    admit: &Admission,
    limit: usize,
) -> Result<Vec<ChunkKey>> {
    let (width, bits) = (width(query), bits(query));
    let select = |join: &str, order: &str| {
        let query = format!(
            "SELECT s.chunk_id FROM live_chunks m {join}
             WHERE s.model_id = ?1 AND length(s.bits) = {width} AND {} ORDER BY {order} LIMIT ?2",
            admit.condition()
        );
        sql.all(&query, params![model.0, limit], |mut row| row.int().map(ChunkKey))
    };
    if pgvector.can_index(width) && !is_small(sql, admit)? {
        // Left to itself, the planner would often sort a large set, not knowing its size.
        for setting in
            pgvector.scan_settings(limit).iter().map(String::as_str).chain(["enable_sort = off"])
        {
            sql.execute(&format!("SET LOCAL {setting}"), &[])?;
        }
        let found = select(
            "JOIN signs s ON s.chunk_id = m.chunk_id",
            &pgvector.distance("s.bits", &bits, width),
        )?;
        sql.execute("SET LOCAL enable_sort TO DEFAULT", &[])?;
        // The scan gives up after some thousands of rows, so a selective filter can starve it.
        if found.len() == limit {
            return Ok(found);
        }
    }
    // The planner takes few signs to have this width, and with a plain join would read every project's.
    let one_by_one = "CROSS JOIN LATERAL (SELECT * FROM signs WHERE chunk_id = m.chunk_id AND model_id = ?1 LIMIT 1) s";
    select(
        one_by_one,
        &format!("bit_count(CAST(s.bits AS bit({width})) # {bits}), s.chunk_id DESC"),
    )
}

/// Judged by its projects and its set of memories, without counting rows.
fn is_small(sql: &dyn Transaction, admit: &Admission) -> Result<bool> {
    if admit.only.as_ref().is_some_and(|only| only.len() as u64 <= SCANNED) {
        return Ok(true);
    }
    let within = in_projects("id", admit.projects.as_deref());
    let chunks =
        format!("SELECT CAST(COALESCE(SUM(chunks), 0) AS BIGINT) FROM projects WHERE {within}");
    Ok(sql.count(&chunks, &[])? <= SCANNED)
}
