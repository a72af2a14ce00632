//! Candidates from GIN over our own terms, and from HNSW over the sign bits of vectors.

use itertools::Itertools;
use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::{Posting, Quantized};

use super::pgvector::Pgvector;
use crate::error::Result;
use crate::sql::{
    ChunkAttributes, ChunkFilter, IndexChange, TermSearch, Transaction, VectorSearch, in_projects,
    params,
};

/// Up to this many chunks are all measured, which is exact and no slower.
const MAX_EXACT_SCAN: u64 = 4000;

/// The width is counted in bits.
pub(super) fn width(vector: &Quantized) -> usize {
    64 * vector.signs().count()
}

fn bits(vector: &Quantized) -> String {
    format!("X'{}'", vector.signs().map(|word| format!("{word:016x}")).collect::<String>())
}

pub(super) fn apply(sql: &dyn Transaction, change: IndexChange) -> Result<()> {
    match change {
        IndexChange::AddChunk { chunk, attributes, term_keys } => {
            add_chunk(sql, chunk, attributes, &term_keys)
        }
        IndexChange::UpdateChunk { chunk, attributes, term_keys, .. } => {
            remove_chunk(sql, chunk)?;
            add_chunk(sql, chunk, attributes, &term_keys)
        }
        IndexChange::RemoveChunk { chunk, .. } => remove_chunk(sql, chunk),
        IndexChange::AddVector { model, chunk, vector } => {
            let insert = format!("INSERT INTO signs VALUES (?1, ?2, {})", bits(&vector));
            sql.execute(&insert, params![chunk, model])
        }
        IndexChange::RestoreVector(_) | IndexChange::UseModel(_) => Ok(()),
    }
}

fn add_chunk(
    sql: &dyn Transaction,
    chunk: ChunkKey,
    attributes: ChunkAttributes,
    term_keys: &[i64],
) -> Result<()> {
    let ChunkAttributes { memory, project, kind, at, expires_at, place, length } = attributes;
    let (thread, position) = place.map(|place| (place.thread, place.position)).unzip();
    sql.execute(
        "INSERT INTO live_chunks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        params![chunk, memory, project, kind, at, expires_at, thread, position, length, term_keys],
    )
}

fn remove_chunk(sql: &dyn Transaction, chunk: ChunkKey) -> Result<()> {
    sql.execute("DELETE FROM live_chunks WHERE chunk_id = ?1", params![chunk])
}

pub(super) fn postings(sql: &dyn Transaction, search: TermSearch<'_>) -> Result<Vec<Vec<Posting>>> {
    // With `+ 0`, the planner cannot walk the primary key in search of a rare term.
    let query = format!(
        "SELECT t.number, p.* FROM unnest(CAST(ARRAY[{}] AS BIGINT[])) WITH ORDINALITY t (term_key, number) CROSS JOIN LATERAL (
            SELECT m.chunk_id, m.id, m.thread_id, m.position, m.at, m.length FROM live_chunks m
            WHERE m.terms @> ARRAY[t.term_key] AND m.chunk_id + 0 < ?2 AND {} ORDER BY m.chunk_id + 0 DESC LIMIT ?1
         ) p ORDER BY p.chunk_id DESC",
        search.term_keys.iter().format(","),
        search.filter.to_sql_on_chunks()
    );
    let mut found = vec![Vec::new(); search.term_keys.len()];
    sql.for_each(&query, params![search.limit, search.before], &mut |row| {
        found[row.get::<usize>("number")? - 1].push(Posting {
            chunk: row.get("chunk_id")?,
            memory: row.get("id")?,
            place: row.place()?,
            at: row.get("at")?,
            length: row.get("length")?,
        });
        Ok(())
    })?;
    Ok(found)
}

pub(super) fn nearest(
    sql: &dyn Transaction,
    pgvector: &Pgvector,
    VectorSearch { model, query, filter, limit }: VectorSearch<'_>,
) -> Result<Vec<ChunkKey>> {
    let (width, bits) = (width(query), bits(query));
    let select = |join: &str, order: &str| {
        let query = format!(
            "SELECT s.chunk_id FROM live_chunks m {join}
             WHERE s.model_id = ?1 AND length(s.bits) = {width} AND {} ORDER BY {order} LIMIT ?2",
            filter.to_sql_on_chunks()
        );
        sql.values(&query, params![model, limit])
    };
    if pgvector.can_index(width) && !is_small(sql, filter)? {
        // Left to itself, the planner would often sort a large set, not knowing its size.
        let settings = pgvector.scan_settings(limit);
        for setting in settings.iter().map(String::as_str).chain(["enable_sort = off"]) {
            sql.execute(&format!("SET LOCAL {setting}"), &[])?;
        }
        let distance = pgvector.distance("s.bits", &bits, width);
        let found = select("JOIN signs s ON s.chunk_id = m.chunk_id", &distance)?;
        sql.execute("SET LOCAL enable_sort TO DEFAULT", &[])?;
        // The scan gives up after some thousands of rows, so a selective filter can starve it.
        if found.len() == limit {
            return Ok(found);
        }
    }
    // The planner takes few signs to have this width, and with a plain join would read every project's.
    let one_by_one = "CROSS JOIN LATERAL (SELECT * FROM signs WHERE chunk_id = m.chunk_id AND model_id = ?1 LIMIT 1) s";
    let order = format!("bit_count(CAST(s.bits AS bit({width})) # {bits}), s.chunk_id DESC");
    select(one_by_one, &order)
}

/// Judges a filter by its projects and its set of memories, without counting rows.
fn is_small(sql: &dyn Transaction, filter: &ChunkFilter) -> Result<bool> {
    if filter.only.as_ref().is_some_and(|only| only.len() as u64 <= MAX_EXACT_SCAN) {
        return Ok(true);
    }
    let within = in_projects("id", &filter.projects);
    let chunks =
        format!("SELECT CAST(COALESCE(SUM(chunks), 0) AS BIGINT) FROM projects WHERE {within}");
    Ok(sql.value::<u64>(&chunks, &[])? <= MAX_EXACT_SCAN)
}
