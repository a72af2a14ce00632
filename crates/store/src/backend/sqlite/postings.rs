//! Posting lists in FTS5, which sees only hexadecimal keys and ranks nothing.

use itertools::Itertools;
use lorekeep_search::keys::ChunkKey;
use rusqlite::Connection;

use crate::error::Result;
use crate::model::ProjectKey;
use crate::sql::{IndexChange, TermSearch};

const INSERT: &str = "INSERT INTO postings (rowid, tokens) VALUES (?1, ?2)";
/// With no content of its own, the table has to be told what the row held.
const DELETE: &str = "INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?1, ?2)";
const MIN_BATCH: usize = 64;
const MAX_BATCH: usize = 512;

/// With the project in the token, a search reads only its own projects' postings.
fn token(term_key: i64, project: ProjectKey) -> String {
    format!("{term_key:016x}{:x}", project.0)
}

pub(super) fn apply(connection: &Connection, changes: &[IndexChange]) -> Result<()> {
    let run = |sql, chunk: &ChunkKey, project, term_keys: &[i64]| {
        let tokens = term_keys.iter().map(|key| token(*key, project)).join(" ");
        connection.prepare_cached(sql)?.execute((chunk.0, tokens)).map(drop)
    };
    // FTS5 writes out a segment whenever a row comes before the last. One chunk's changes keep their order.
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|change| match change {
        IndexChange::AddChunk { chunk, .. }
        | IndexChange::UpdateChunk { chunk, .. }
        | IndexChange::RemoveChunk { chunk, .. } => Some(*chunk),
        _ => None,
    });
    for change in changes {
        match change {
            IndexChange::AddChunk { chunk, attributes, term_keys } => {
                run(INSERT, chunk, attributes.project, term_keys)?
            }
            IndexChange::RemoveChunk { chunk, project, term_keys } => {
                run(DELETE, chunk, *project, term_keys)?
            }
            // The tokens that neither names stay. Both are run, to keep FTS5's count of rows right.
            IndexChange::UpdateChunk { chunk, attributes, added, removed, .. }
                if added.len() + removed.len() > 0 =>
            {
                run(DELETE, chunk, attributes.project, removed)?;
                run(INSERT, chunk, attributes.project, added)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Hands over the chunks before `before` that have the term, newest first and a batch at a time,
/// until `visit` returns false.
pub(super) fn scan(
    connection: &Connection,
    term_key: i64,
    TermSearch { filter, before, limit, .. }: TermSearch<'_>,
    mut visit: impl FnMut(Vec<ChunkKey>) -> Result<bool>,
) -> Result<()> {
    let pattern = match filter.projects.keys() {
        Some([]) => return Ok(()),
        Some(projects) => projects.iter().map(|project| token(term_key, *project)).join(" OR "),
        None => format!("{term_key:016x}*"),
    };
    let sql =
        "SELECT rowid FROM postings WHERE postings MATCH ?1 AND rowid < ?2 ORDER BY rowid DESC";
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query_map((pattern, before.0), |row| row.get(0).map(ChunkKey))?;
    let size = limit.clamp(MIN_BATCH, MAX_BATCH);
    loop {
        let batch = rows.by_ref().take(size).collect::<Result<Vec<_>, _>>()?;
        let is_last = batch.len() < size;
        if !visit(batch)? || is_last {
            return Ok(());
        }
    }
}
