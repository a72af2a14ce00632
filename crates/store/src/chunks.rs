//! Chunks, and the counts over them from which keyword scores are computed.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use jiff::Timestamp;
use lorekeep_search::{Chunk, ChunkKey, Corpus, MemoryKey, Term, TermCounts, chunks};

use crate::sql::{ChunkFacts, IndexChange, in_projects, is_among, params};
use crate::{ProjectKey, Reader, Record, Result, StoreError, Writer};

const COUNTS_AT_ONCE: usize = 400;

#[derive(Debug, Clone, PartialEq)]
pub struct StoredChunk {
    pub key: ChunkKey,
    pub memory: MemoryKey,
    pub span: Range<usize>,
    pub terms: TermCounts,
}

/// Gathered over a transaction, so that a batch writes each count once.
#[derive(Default)]
pub(crate) struct CountChanges {
    terms: BTreeMap<(i64, ProjectKey), i64>,
    /// Chunks and length.
    projects: BTreeMap<ProjectKey, (i64, i64)>,
}

impl Reader<'_> {
    /// Those of `keys` that are live, in order of key.
    pub(crate) fn chunks(
        &self,
        keys: impl IntoIterator<Item = ChunkKey>,
    ) -> Result<Vec<StoredChunk>> {
        let among = is_among("id", keys.into_iter().map(|key| key.0));
        self.chunks_where(&format!("live = 1 AND {among}"))
    }

    /// The live chunks of these memories, in order of key.
    pub fn chunks_of(
        &self,
        memories: impl IntoIterator<Item = MemoryKey>,
    ) -> Result<Vec<StoredChunk>> {
        let among = is_among("memory_id", memories.into_iter().map(|key| key.0));
        self.chunks_where(&format!("live = 1 AND {among}"))
    }

    /// Those of this very version, live or not.
    pub fn chunks_of_version(&self, record: &Record) -> Result<Vec<StoredChunk>> {
        let (memory, version) = (record.key.0, record.memory.version);
        self.chunks_where(&format!(
            "memory_id = {memory} AND {version} BETWEEN first_version AND COALESCE(last_version, {version})"
        ))
    }

    fn chunks_where(&self, condition: &str) -> Result<Vec<StoredChunk>> {
        let sql = format!(
            "SELECT id, memory_id, start_byte, end_byte, terms FROM chunks WHERE {condition} ORDER BY id"
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(StoredChunk {
                key: ChunkKey(row.int()?),
                memory: MemoryKey(row.int()?),
                span: row.int()?..row.int()?,
                terms: TermCounts::from_bytes(&self.codec.open(row.blob()?)?)
                    .ok_or(StoreError::Damaged("a keyword entry"))?,
            })
        })
    }

    pub fn corpus(&self, projects: Option<&[ProjectKey]>) -> Result<Corpus> {
        let sql = format!(
            "SELECT CAST(COALESCE(SUM(chunks), 0) AS BIGINT), CAST(COALESCE(SUM(length), 0) AS BIGINT)
             FROM projects WHERE {}",
            in_projects("id", projects)
        );
        self.sql.one(&sql, &[], |mut row| Ok(Corpus { chunks: row.int()?, length: row.int()? }))
    }

    /// How many live chunks have each term. Terms that none has are left out.
    pub fn frequencies(
        &self,
        terms: &[Term],
        projects: Option<&[ProjectKey]>,
    ) -> Result<HashMap<Term, u64>> {
        let terms: HashMap<_, _> =
            terms.iter().map(|term| (self.codec.term_key(*term), *term)).collect();
        let sql = format!(
            "SELECT term_key, CAST(SUM(chunks) AS BIGINT) FROM term_counts WHERE {} AND {} GROUP BY term_key",
            is_among("term_key", terms.keys().copied()),
            in_projects("project_id", projects)
        );
        let rows = self.sql.all(&sql, &[], |mut row| Ok((row.int::<i64>()?, row.int()?)))?;
        Ok(rows.into_iter().filter_map(|(key, chunks)| Some((*terms.get(&key)?, chunks))).collect())
    }
}

impl Writer<'_> {
    pub(crate) fn add_chunks(&self, record: &Record, chunks: &[Chunk]) -> Result<Vec<ChunkKey>> {
        let add = |Chunk { span, terms }: &Chunk| {
            let chunk = self.sql.one(
                "INSERT INTO chunks (memory_id, first_version, live, start_byte, end_byte, length, terms)
                 VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6) RETURNING id",
                params![
                    record.key.0,
                    record.memory.version,
                    span.start,
                    span.end,
                    u32::from(terms.length()),
                    &self.codec.seal(terms.to_bytes()),
                ],
                |mut row| row.int().map(ChunkKey),
            )?;
            self.index_chunk(record, chunk, terms).map(|()| chunk)
        };
        chunks.iter().map(add).collect()
    }

    /// For a past version that has none, so that it can be found as of its time.
    pub(crate) fn add_past_chunks(&self, past: &Record) -> Result<()> {
        chunks(&past.memory.text).iter().try_for_each(|Chunk { span, terms }| {
            self.sql.execute(
                "INSERT INTO chunks (memory_id, first_version, last_version, live, start_byte, end_byte, length, terms)
                 VALUES (?1, ?2, ?2, 0, ?3, ?4, ?5, ?6)",
                params![past.key.0, past.memory.version, span.start, span.end, u32::from(terms.length()), &self.codec.seal(terms.to_bytes())],
            )
        })
    }

    /// Brings the chunks in step with a new version. They keep their vectors if an embedder would
    /// read them as before; if not, returns the keys of those that replace them.
    pub(crate) fn update_chunks(&self, old: &Record, new: &Record) -> Result<Vec<ChunkKey>> {
        let (before, after) = (&old.memory, &new.memory);
        let embeds_alike = before.text.embeds_like(&after.text);
        if embeds_alike
            && before.text.headings().eq(after.text.headings())
            && (old.project, old.place, before.deleted_at) == (new.project, new.place, None)
            && (before.kind, before.at, before.expires) == (after.kind, after.at, after.expires)
        {
            return Ok(Vec::new());
        }
        self.retire_chunks(old)?;
        let (kept, fresh) = (self.chunks_of_version(old)?, chunks(&after.text));
        if !embeds_alike
            || !kept.iter().map(|kept| &kept.span).eq(fresh.iter().map(|new| &new.span))
        {
            self.sql.execute(
                "UPDATE chunks SET last_version = ?2 WHERE memory_id = ?1 AND last_version IS NULL",
                params![old.key.0, before.version],
            )?;
            return self.add_chunks(new, &fresh);
        }
        for (StoredChunk { key, .. }, Chunk { terms, .. }) in kept.iter().zip(&fresh) {
            self.sql.execute(
                "UPDATE chunks SET live = 1, length = ?2, terms = ?3 WHERE id = ?1",
                params![key.0, u32::from(terms.length()), &self.codec.seal(terms.to_bytes())],
            )?;
            self.index_chunk(new, *key, terms)?;
        }
        Ok(Vec::new())
    }

    fn index_chunk(&self, record: &Record, chunk: ChunkKey, terms: &TermCounts) -> Result<()> {
        self.count(record.project, terms, 1);
        self.add_to_index(record, chunk, terms)
    }

    /// Without counting it.
    pub(crate) fn add_to_index(
        &self,
        record: &Record,
        chunk: ChunkKey,
        terms: &TermCounts,
    ) -> Result<()> {
        let facts = ChunkFacts {
            memory: record.key,
            project: record.project,
            kind: record.memory.kind,
            at: record.memory.at.as_microsecond(),
            expires_at: record.memory.expires.map_or(i64::MAX, Timestamp::as_microsecond),
            place: record.place,
            length: terms.length(),
        };
        self.sql.index(IndexChange::AddChunk { chunk, facts, term_keys: self.term_keys(terms) })
    }

    /// Takes its live chunks out of the indexes.
    pub(crate) fn retire_chunks(&self, record: &Record) -> Result<()> {
        for StoredChunk { key: chunk, terms, .. } in self.chunks_of([record.key])? {
            let (project, term_keys) = (record.project, self.term_keys(&terms));
            self.sql.index(IndexChange::RetireChunk { chunk, project, term_keys })?;
            self.count(project, &terms, -1);
        }
        let sql = "UPDATE chunks SET live = 0 WHERE memory_id = ?1 AND live = 1";
        self.sql.execute(sql, params![record.key.0])
    }

    /// Undoes [`Self::retire_chunks`], perhaps in another project.
    pub(crate) fn revive_chunks(&self, record: &Record) -> Result<()> {
        for chunk in self.chunks_of_version(record)? {
            self.index_chunk(record, chunk.key, &chunk.terms)?;
        }
        let sql = "UPDATE chunks SET live = 1 WHERE memory_id = ?1 AND last_version IS NULL";
        self.sql.execute(sql, params![record.key.0])
    }

    fn term_keys(&self, terms: &TermCounts) -> Vec<i64> {
        terms.terms().map(|term| self.codec.term_key(term)).collect()
    }

    fn count(&self, project: ProjectKey, terms: &TermCounts, change: i64) {
        let mut counts = self.counts.borrow_mut();
        for term in terms.terms() {
            *counts.terms.entry((self.codec.term_key(term), project)).or_default() += change;
        }
        let (chunks, length) = counts.projects.entry(project).or_default();
        *chunks += change;
        *length += change * i64::from(terms.length());
    }

    pub(crate) fn flush_counts(&self) -> Result<()> {
        let counts = self.counts.take();
        let changes: Vec<_> = counts.terms.into_iter().filter(|(_, change)| *change != 0).collect();
        for changes in changes.chunks(COUNTS_AT_ONCE) {
            let rows = changes.iter().map(|((term_key, project), change)| {
                format!("({term_key},{},{change})", project.0)
            });
            let sql = format!(
                "INSERT INTO term_counts (term_key, project_id, chunks) VALUES {}
                 ON CONFLICT (term_key, project_id) DO UPDATE SET chunks = term_counts.chunks + excluded.chunks",
                rows.collect::<Vec<_>>().join(",")
            );
            self.sql.execute(&sql, &[])?;
            let fallen: Vec<_> = changes
                .iter()
                .filter(|(_, change)| *change < 0)
                .map(|((term_key, _), _)| *term_key)
                .collect();
            if !fallen.is_empty() {
                self.sql.execute(
                    &format!(
                        "DELETE FROM term_counts WHERE chunks = 0 AND {}",
                        is_among("term_key", fallen)
                    ),
                    &[],
                )?;
            }
        }
        for (project, (chunks, length)) in counts.projects {
            let sql =
                "UPDATE projects SET chunks = chunks + ?2, length = length + ?3 WHERE id = ?1";
            self.sql.execute(sql, params![project.0, chunks, length])?;
        }
        Ok(())
    }
}
