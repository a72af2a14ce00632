//! Keeps a memory's chunks, and their entries in the indexes, in step with its text.
//!
//! That is done in the transaction that changes the memory if it is quick. If not, an `Index` job adds
//! the entries in steps, and those that are to go wait in `stale_entries`. Meanwhile the indexes lag,
//! which can make a search miss, but never show what it should not.

use std::borrow::Cow;

use jiff::Timestamp;
use lorekeep_search::{Chunk, ChunkKey, MemoryKey, TermCounts, chunks};

use crate::sql::{ChunkFacts, IndexChange, params};
use crate::steps::REMOVAL_COST;
use crate::{JobKind, ProjectKey, Reader, Record, Result, StoredChunk, Writer};

/// A text is taken to have no more bytes than this for each of its terms, until it is analysed.
const BYTES_A_TERM: usize = 3;

/// The keys of those of a memory's chunks that are new, and so have no vectors. `None` if a job is
/// to index it.
pub type NewChunks = Option<Vec<ChunkKey>>;

/// A chunk of the current version, and whether it is live.
type Current = (ChunkKey, bool);

impl Reader<'_> {
    pub fn has_stale_entries(&self) -> Result<bool> {
        self.sql.exists("SELECT 1 FROM stale_entries", &[])
    }
}

impl Writer<'_> {
    /// The memories that this transaction has left to jobs to index.
    pub fn take_unindexed(&self) -> Vec<MemoryKey> {
        self.unindexed.take()
    }

    /// For a memory that has no chunks yet. `analysed` is its chunks, if the caller has them.
    pub(crate) fn index_new(
        &self,
        record: &Record,
        analysed: Option<&[Chunk]>,
    ) -> Result<NewChunks> {
        let own = analysed.is_none().then(|| self.analyse_if_quick(record)).flatten();
        let Some(fresh) =
            analysed.or(own.as_deref()).filter(|fresh| self.budget.can_afford(cost(fresh)))
        else {
            return self.index_later(record.key);
        };
        fresh.iter().map(|chunk| self.add_chunk(record, chunk)).collect::<Result<_>>().map(Some)
    }

    /// For a new version. Its chunks keep their vectors if an embedder would read them as before.
    pub(crate) fn update_index(&self, old: &Record, new: &Record) -> Result<NewChunks> {
        let (before, after) = (&old.memory, &new.memory);
        let embeds_alike = before.text.embeds_like(&after.text);
        if embeds_alike
            && before.text.headings().eq(after.text.headings())
            && (old.project, old.place, before.deleted_at) == (new.project, new.place, None)
            && (before.kind, before.at, before.expires) == (after.kind, after.at, after.expires)
        {
            return Ok(Some(Vec::new()));
        }
        if !embeds_alike {
            self.end_chunks(old, before.version)?;
        } else if old.project != new.project {
            self.retire_chunks(old)?;
        }
        self.index_again(new)
    }

    /// For a memory that may have chunks, of which any that are live are indexed under its project.
    pub(crate) fn index_again(&self, record: &Record) -> Result<NewChunks> {
        let Some(fresh) =
            self.analyse_if_quick(record).filter(|fresh| self.budget.can_afford(cost(fresh)))
        else {
            return self.index_later(record.key);
        };
        self.cancel_job(JobKind::Index, record.key)?;
        let current = self.current_chunks(record, &fresh)?;
        for (current, chunk) in current.iter().zip(&fresh) {
            self.renew_chunk(record, *current, chunk)?;
        }
        let added = fresh[current.len()..].iter().map(|chunk| self.add_chunk(record, chunk));
        added.collect::<Result<_>>().map(Some)
    }

    /// A step of an `Index` job, from the chunk `first` of `fresh`. Returns where the next is to start.
    pub fn index_some(&self, record: &Record, fresh: &[Chunk], first: usize) -> Result<usize> {
        let current = self.current_chunks(record, fresh)?;
        let mut next = first.min(current.len());
        while let Some(chunk) = fresh.get(next).filter(|_| self.take_room()) {
            match current.get(next) {
                Some(current) => self.renew_chunk(record, *current, chunk)?,
                None => drop(self.add_chunk(record, chunk)?),
            }
            next += 1;
        }
        Ok(next)
    }

    fn analyse_if_quick(&self, record: &Record) -> Option<Vec<Chunk>> {
        let text = &record.memory.text;
        let bytes: usize = text.searched_fields().map(str::len).sum();
        self.budget.can_afford(bytes / BYTES_A_TERM).then(|| chunks(text))
    }

    fn index_later(&self, memory: MemoryKey) -> Result<NewChunks> {
        // Whoever is working on its other jobs may have read only some of its chunks.
        self.sql
            .execute("UPDATE jobs SET claim = claim + 1 WHERE memory_id = ?1", params![memory.0])?;
        self.enqueue(JobKind::Index, memory)?;
        self.unindexed.borrow_mut().push(memory);
        Ok(None)
    }

    /// Those that the current version has so far, which are the first of `fresh`.
    fn current_chunks(&self, record: &Record, fresh: &[Chunk]) -> Result<Vec<Current>> {
        let rows = self.sql.all(
            "SELECT id, live, start_byte, end_byte FROM chunks WHERE memory_id = ?1 AND last_version IS NULL ORDER BY id",
            params![record.key.0],
            |mut row| Ok(((ChunkKey(row.int()?), row.flag()?), row.int()?..row.int()?)),
        )?;
        if rows
            .iter()
            .map(|(_, span)| span)
            .eq(fresh.iter().take(rows.len()).map(|chunk| &chunk.span))
        {
            return Ok(rows.into_iter().map(|(current, _)| current).collect());
        }
        // Another release cut the text otherwise. Earlier versions may share those chunks.
        self.end_chunks(record, record.memory.version - 1).map(|()| Vec::new())
    }

    fn add_chunk(&self, record: &Record, Chunk { span, terms }: &Chunk) -> Result<ChunkKey> {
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
        self.add_entry(record, chunk, terms).map(|()| chunk)
    }

    /// Of a live chunk, only the terms that have come or gone are indexed anew.
    fn renew_chunk(
        &self,
        record: &Record,
        (chunk, is_live): Current,
        Chunk { terms, .. }: &Chunk,
    ) -> Result<()> {
        let old = if is_live { self.chunks([chunk])?.pop() } else { None };
        if old.as_ref().is_none_or(|old| old.terms != *terms) {
            self.sql.execute(
                "UPDATE chunks SET live = 1, length = ?2, terms = ?3 WHERE id = ?1",
                params![chunk.0, u32::from(terms.length()), &self.codec.seal(terms.to_bytes())],
            )?;
        }
        let Some(StoredChunk { terms: old, .. }) = old else {
            self.remove_stale_entry(Some(chunk), true)?;
            self.add_entry(record, chunk, terms)?;
            return self.sql.index(IndexChange::ReviveVector(chunk));
        };
        let beyond = |own: &TermCounts, other: &TermCounts| -> Vec<_> {
            own.terms()
                .filter(|term| other.count(*term) == 0)
                .map(|term| self.codec.term_key(term))
                .collect()
        };
        let (added, removed, project) = (beyond(terms, &old), beyond(&old, terms), record.project);
        self.count_terms(project, &added, 1);
        self.count_terms(project, &removed, -1);
        self.count_chunk(project, old.length(), -1);
        self.count_chunk(project, terms.length(), 1);
        let (facts, term_keys) = (facts(record, terms), self.term_keys(terms));
        self.budget.spend(added.len() + REMOVAL_COST * removed.len() + term_keys.len() / 2);
        self.sql.index(IndexChange::UpdateChunk { chunk, facts, term_keys, added, removed })
    }

    fn add_entry(&self, record: &Record, chunk: ChunkKey, terms: &TermCounts) -> Result<()> {
        let term_keys = self.term_keys(terms);
        self.count_terms(record.project, &term_keys, 1);
        self.count_chunk(record.project, terms.length(), 1);
        self.budget.spend(term_keys.len());
        self.sql.index(IndexChange::AddChunk { chunk, facts: facts(record, terms), term_keys })
    }

    /// For a copy of a store, which has the counts already.
    pub(crate) fn add_uncounted_entry(&self, record: &Record, chunk: &StoredChunk) -> Result<()> {
        let (facts, term_keys) = (facts(record, &chunk.terms), self.term_keys(&chunk.terms));
        self.sql.index(IndexChange::AddChunk { chunk: chunk.key, facts, term_keys })
    }

    /// For an imported version that is past or in the trash, so that it can be found as of its time.
    pub(crate) fn add_unindexed_chunks(
        &self,
        record: &Record,
        last_version: Option<u32>,
        analysed: Option<&[Chunk]>,
    ) -> Result<()> {
        let chunks = analysed.map_or_else(|| chunks(&record.memory.text).into(), Cow::from);
        self.budget.spend(cost(&chunks) / 10);
        chunks.iter().try_for_each(|Chunk { span, terms }| {
            self.sql.execute(
                "INSERT INTO chunks (memory_id, first_version, last_version, live, start_byte, end_byte, length, terms)
                 VALUES (?1, ?2, ?3, 0, ?4, ?5, ?6, ?7)",
                params![record.key.0, record.memory.version, last_version, span.start, span.end, u32::from(terms.length()), &self.codec.seal(terms.to_bytes())],
            )
        })
    }

    /// Leaves its chunks to the versions up to `last_version`.
    fn end_chunks(&self, record: &Record, last_version: u32) -> Result<()> {
        self.retire_chunks(record)?;
        let sql =
            "UPDATE chunks SET last_version = ?2 WHERE memory_id = ?1 AND last_version IS NULL";
        self.sql.execute(sql, params![record.key.0, last_version])
    }

    /// Makes its chunks live no more.
    pub(crate) fn retire_chunks(&self, record: &Record) -> Result<()> {
        let live = self.chunks_of([record.key])?;
        let postings: usize = live.iter().map(|chunk| chunk.terms.terms().count()).sum();
        if self.budget.can_afford(REMOVAL_COST * postings) {
            for StoredChunk { key, terms, .. } in &live {
                self.remove_entry(*key, record.project, terms, true)?;
            }
        } else {
            self.budget.spend(postings / 10);
            self.sql.execute(
                "INSERT INTO stale_entries (chunk_id, project_id, terms)
                 SELECT id, ?2, terms FROM chunks WHERE memory_id = ?1 AND live = 1",
                params![record.key.0, record.project.0],
            )?;
        }
        let sql = "UPDATE chunks SET live = 0 WHERE memory_id = ?1 AND live = 1";
        self.sql.execute(sql, params![record.key.0])
    }

    /// As many as there is room for. True if none is left.
    pub fn remove_stale_entries(&self) -> Result<bool> {
        self.remove_first_stale_entries(true)
    }

    /// `is_indexed` is false in a copy of a store, where they are only in the counts.
    pub(crate) fn remove_first_stale_entries(&self, is_indexed: bool) -> Result<bool> {
        while self.take_room() {
            if !self.remove_stale_entry(None, is_indexed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// That of this chunk, or else the first. False if there is none.
    fn remove_stale_entry(&self, chunk: Option<ChunkKey>, is_indexed: bool) -> Result<bool> {
        let sql = "DELETE FROM stale_entries WHERE chunk_id = COALESCE(?1, (SELECT MIN(chunk_id) FROM stale_entries))
                   RETURNING chunk_id, project_id, terms";
        let stale = self.sql.optional(sql, params![chunk.map(|chunk| chunk.0)], |mut row| {
            Ok((ChunkKey(row.int()?), ProjectKey(row.int()?), self.read_terms(&mut row)?))
        })?;
        let Some((chunk, project, terms)) = stale else { return Ok(false) };
        self.remove_entry(chunk, project, &terms, is_indexed).map(|()| true)
    }

    fn remove_entry(
        &self,
        chunk: ChunkKey,
        project: ProjectKey,
        terms: &TermCounts,
        is_indexed: bool,
    ) -> Result<()> {
        let term_keys = self.term_keys(terms);
        self.count_terms(project, &term_keys, -1);
        self.count_chunk(project, terms.length(), -1);
        self.budget.spend(REMOVAL_COST * term_keys.len());
        if is_indexed {
            self.sql.index(IndexChange::RetireChunk { chunk, project, term_keys })?;
        }
        Ok(())
    }

    fn term_keys(&self, terms: &TermCounts) -> Vec<i64> {
        terms.terms().map(|term| self.codec.term_key(term)).collect()
    }
}

fn cost(chunks: &[Chunk]) -> usize {
    chunks.iter().map(|chunk| chunk.terms.terms().count()).sum()
}

fn facts(record: &Record, terms: &TermCounts) -> ChunkFacts {
    ChunkFacts {
        memory: record.key,
        project: record.project,
        kind: record.memory.kind,
        at: record.memory.at.as_microsecond(),
        expires_at: record.memory.expires.map_or(i64::MAX, Timestamp::as_microsecond),
        place: record.place,
        length: terms.length(),
    }
}
