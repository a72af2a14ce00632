//! Posting lists in FTS5, which sees only hexadecimal keys and ranks nothing.

use lorekeep_search::{ChunkKey, Posting};
use parking_lot::RwLock;
use rusqlite::Connection;

use super::chunk_table::ChunkTable;
use crate::sql::{Admission, IndexChange};
use crate::{ProjectKey, Result};

/// With the project in the token, a search reads only its own projects' postings.
fn token(term_key: i64, project: ProjectKey) -> String {
    format!("{term_key:016x}{:x}", project.0)
}

pub(super) fn apply(connection: &Connection, changes: &[IndexChange]) -> Result<()> {
    for change in changes {
        let (sql, chunk, project, term_keys) = match change {
            IndexChange::AddChunk { chunk, facts, term_keys } => (
                "INSERT INTO postings (rowid, tokens) VALUES (?1, ?2)",
                chunk,
                facts.project,
                term_keys,
            ),
            // With no content of its own, the table has to be told what the row held.
            IndexChange::RetireChunk { chunk, project, term_keys } => (
                "INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?1, ?2)",
                chunk,
                *project,
                term_keys,
            ),
            _ => continue,
        };
        let tokens: Vec<_> = term_keys.iter().map(|key| token(*key, project)).collect();
        connection.prepare_cached(sql)?.execute((chunk.0, tokens.join(" ")))?;
    }
    Ok(())
}

pub(super) fn find(
    connection: &Connection,
    chunks: &RwLock<ChunkTable>,
    term_key: i64,
    admit: &Admission,
    limit: usize,
) -> Result<Vec<Posting>> {
    let pattern = match admit.projects.as_deref() {
        Some([]) => return Ok(Vec::new()),
        Some(projects) => projects
            .iter()
            .map(|project| token(term_key, *project))
            .collect::<Vec<_>>()
            .join(" OR "),
        None => format!("{term_key:016x}*"),
    };
    let mut statement = connection
        .prepare_cached("SELECT rowid FROM postings WHERE postings MATCH ?1 ORDER BY rowid DESC")?;
    let mut rows = statement.query_map([pattern], |row| row.get(0).map(ChunkKey))?;
    let mut postings = Vec::new();
    // In batches, so that the table is never locked while the disk is read.
    while postings.len() < limit {
        let batch = rows.by_ref().take(512).collect::<Result<Vec<_>, _>>()?;
        if batch.is_empty() {
            break;
        }
        let chunks = chunks.read();
        postings.extend(batch.into_iter().filter_map(|chunk| chunks.posting(chunk, admit)));
    }
    postings.truncate(limit);
    Ok(postings)
}
