//! Keeps a memory's chunks, and their keyword entries, in step with its text.
//!
//! The transaction that changes the memory does this if its budget allows. If not, an `Index` job adds
//! the entries in steps, and those that are to go wait in `stale_entries`. Meanwhile the indexes lag,
//! which can make a search miss, but never show what it should not.

use jiff::Timestamp;
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::text::{Chunk, TermCounts};

use super::chunks::{PreparedChunks, StoredChunk, term_keys};
use crate::error::Result;
use crate::jobs::JobKind;
use crate::model::{ProjectKey, Record};
use crate::sql::{ChunkAttributes, IndexChange, params};
use crate::transaction::{REMOVAL_COST, Reader, Writer};

/// The keys of a memory's chunks that are new, and so have no vectors. It is `None` if indexing was
/// left to a job.
pub type NewChunks = Option<Vec<ChunkKey>>;

/// A chunk that the current version already has.
#[derive(Clone, Copy)]
struct Existing {
    key: ChunkKey,
    is_live: bool,
}

impl Reader<'_> {
    pub fn has_stale_entries(&self) -> Result<bool> {
        self.sql.exists("SELECT 1 FROM stale_entries", &[])
    }
}

impl Writer<'_> {
    /// The memories whose indexing this transaction has left to jobs.
    pub fn take_unindexed(&self) -> Vec<MemoryKey> {
        self.unindexed.take()
    }

    /// Indexes a memory that has no chunks yet. Without `prepared`, that is left to a job.
    pub(crate) fn index_new(
        &self,
        record: &Record,
        prepared: Option<&PreparedChunks>,
    ) -> Result<NewChunks> {
        match prepared.filter(|prepared| self.budget.can_afford(prepared.postings())) {
            Some(prepared) => self.index_all(record, prepared, &[]),
            None => self.index_later(record.key),
        }
    }

    /// Indexes a memory that may have chunks. Any that are live must be indexed under its project.
    pub(crate) fn index_again(
        &self,
        record: &Record,
        prepared: Option<&PreparedChunks>,
    ) -> Result<NewChunks> {
        let affordable = prepared.filter(|prepared| self.budget.can_afford(prepared.postings()));
        let Some(prepared) = affordable else { return self.index_later(record.key) };
        self.cancel_job(JobKind::Index, record.key)?;
        self.index_all(record, prepared, &self.existing_chunks(record, prepared)?)
    }

    /// Does one step of an `Index` job, from the chunk `first`. Returns where the next step is to start.
    pub fn index_some(
        &self,
        record: &Record,
        prepared: &PreparedChunks,
        first: usize,
    ) -> Result<usize> {
        let existing = self.existing_chunks(record, prepared)?;
        let mut next = first.min(existing.len());
        while next < prepared.chunks.len() && self.try_reserve() {
            self.index_chunk(record, prepared, &existing, next)?;
            next += 1;
        }
        Ok(next)
    }

    /// Retires what the index holds of `old` that `new` cannot keep, and returns whether `new` must be
    /// indexed. Chunks keep their vectors if an embedder would read them as before.
    pub(crate) fn retire_outdated(&self, old: &Record, new: &Record) -> Result<bool> {
        let (before, after) = (&old.memory, &new.memory);
        if !before.text.embeds_like(&after.text) {
            return self.end_chunks(old, before.version).map(|()| true);
        }
        if old.project != new.project {
            return self.retire_chunks(old).map(|()| true);
        }
        Ok(before.text.headings().ne(after.text.headings())
            || (old.place, before.deleted_at) != (new.place, None)
            || (before.kind, before.at, before.expires) != (after.kind, after.at, after.expires))
    }

    fn index_later(&self, memory: MemoryKey) -> Result<NewChunks> {
        // A worker on one of its other jobs may have read only some of its chunks.
        self.revoke_job_claims(memory)?;
        self.enqueue(JobKind::Index, memory)?;
        self.unindexed.borrow_mut().push(memory);
        Ok(None)
    }

    /// The chunks that the current version has so far, which match the first of `prepared`.
    fn existing_chunks(&self, record: &Record, prepared: &PreparedChunks) -> Result<Vec<Existing>> {
        let sql = "SELECT id, live, start_byte, end_byte FROM chunks WHERE memory_id = ?1 AND last_version IS NULL ORDER BY id";
        let (mut spans, mut is_cut_alike) = (prepared.chunks.iter().map(|chunk| &chunk.span), true);
        let existing = self.sql.all(sql, params![record.key], |row| {
            is_cut_alike &= spans.next() == Some(&(row.get("start_byte")?..row.get("end_byte")?));
            Ok(Existing { key: row.get("id")?, is_live: row.get("live")? })
        })?;
        if is_cut_alike {
            return Ok(existing);
        }
        // Another release cut the text otherwise. Earlier versions may share those chunks.
        self.end_chunks(record, record.memory.version - 1).map(|()| Vec::new())
    }

    fn index_all(
        &self,
        record: &Record,
        prepared: &PreparedChunks,
        existing: &[Existing],
    ) -> Result<NewChunks> {
        let keys = (0..prepared.chunks.len())
            .map(|index| self.index_chunk(record, prepared, existing, index));
        Ok(Some(keys.collect::<Result<Vec<_>>>()?.split_off(existing.len())))
    }

    fn index_chunk(
        &self,
        record: &Record,
        prepared: &PreparedChunks,
        existing: &[Existing],
        index: usize,
    ) -> Result<ChunkKey> {
        let Chunk { span, terms } = &prepared.chunks[index];
        let term_keys = &prepared.term_keys[index];
        if let Some(existing) = existing.get(index) {
            return self.update_chunk(record, *existing, terms, term_keys).map(|()| existing.key);
        }
        let (version, sealed) = (record.memory.version, self.codec.seal(terms.to_bytes()));
        let sql = "INSERT INTO chunks (memory_id, first_version, live, start_byte, end_byte, length, terms)
            VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6)";
        let params = params![record.key, version, span.start, span.end, terms.length(), &sealed];
        let chunk = self.sql.insert(sql, params)?;
        self.add_entry(record, chunk, terms, term_keys).map(|()| chunk)
    }

    /// If the chunk is live, only the terms that have come or gone are indexed anew.
    fn update_chunk(
        &self,
        record: &Record,
        Existing { key: chunk, is_live }: Existing,
        terms: &TermCounts,
        term_keys: &[i64],
    ) -> Result<()> {
        let old = if is_live { self.live_chunks([chunk])?.pop() } else { None };
        if old.as_ref().is_none_or(|old| old.terms != *terms) {
            let sql = "UPDATE chunks SET live = 1, length = ?2, terms = ?3 WHERE id = ?1";
            let sealed = self.codec.seal(terms.to_bytes());
            self.sql.execute(sql, params![chunk, terms.length(), &sealed])?;
        }
        let Some(StoredChunk { terms: old, .. }) = old else {
            self.remove_stale_entry(Some(chunk), true)?;
            self.add_entry(record, chunk, terms, term_keys)?;
            return self.sql.index(IndexChange::RestoreVector(chunk));
        };
        let only_in = |own: &TermCounts, other: &TermCounts| -> Vec<_> {
            let terms = own.terms().filter(|term| other.count(*term) == 0);
            terms.map(|term| self.codec.term_key(term)).collect()
        };
        let (added, removed) = (only_in(terms, &old), only_in(&old, terms));
        self.count_terms(record.project, &added, 1);
        self.count_terms(record.project, &removed, -1);
        self.count_chunk(record.project, old.length(), -1);
        self.count_chunk(record.project, terms.length(), 1);
        self.budget.spend(added.len() + REMOVAL_COST * removed.len() + term_keys.len() / 2);
        let (attributes, term_keys) = (attributes(record, terms), term_keys.to_vec());
        self.sql.index(IndexChange::UpdateChunk { chunk, attributes, term_keys, added, removed })
    }

    fn add_entry(
        &self,
        record: &Record,
        chunk: ChunkKey,
        terms: &TermCounts,
        term_keys: &[i64],
    ) -> Result<()> {
        self.count_terms(record.project, term_keys, 1);
        self.count_chunk(record.project, terms.length(), 1);
        self.budget.spend(term_keys.len());
        let (attributes, term_keys) = (attributes(record, terms), term_keys.to_vec());
        self.sql.index(IndexChange::AddChunk { chunk, attributes, term_keys })
    }

    /// A copy of a store has the counts already, and lacks only the entries.
    pub(crate) fn add_uncounted_entry(&self, record: &Record, chunk: &StoredChunk) -> Result<()> {
        let attributes = attributes(record, &chunk.terms);
        let term_keys = term_keys(self.codec, &chunk.terms);
        self.sql.index(IndexChange::AddChunk { chunk: chunk.key, attributes, term_keys })
    }

    /// An imported version that is past or in the trash gets these, so that it is found as of its time.
    pub(crate) fn add_unindexed_chunks(
        &self,
        record: &Record,
        last_version: Option<u32>,
        prepared: &PreparedChunks,
    ) -> Result<()> {
        self.budget.spend(prepared.postings() / 10);
        let sql = "INSERT INTO chunks (memory_id, first_version, last_version, live, start_byte, end_byte, length, terms)
            VALUES (?1, ?2, ?3, 0, ?4, ?5, ?6, ?7)";
        let (memory, version) = (record.key, record.memory.version);
        prepared.chunks.iter().try_for_each(|Chunk { span, terms }| {
            let (length, terms) = (terms.length(), self.codec.seal(terms.to_bytes()));
            let row = params![memory, version, last_version, span.start, span.end, length, &terms];
            self.sql.execute(sql, row)
        })
    }

    /// Leaves the memory's chunks to the versions up to `last_version`.
    pub(crate) fn end_chunks(&self, record: &Record, last_version: u32) -> Result<()> {
        self.retire_chunks(record)?;
        let sql =
            "UPDATE chunks SET last_version = ?2 WHERE memory_id = ?1 AND last_version IS NULL";
        self.sql.execute(sql, params![record.key, last_version])
    }

    /// Takes the memory's chunks out of the indexes. Their rows and vectors stay.
    pub(crate) fn retire_chunks(&self, record: &Record) -> Result<()> {
        let live = self.chunks_of([record.key])?;
        let postings: usize = live.iter().map(|chunk| chunk.terms.terms().count()).sum();
        if self.budget.can_afford(REMOVAL_COST * postings) {
            for StoredChunk { key, terms, .. } in &live {
                self.remove_entry(*key, record.project, terms, true)?;
            }
        } else {
            self.budget.spend(postings / 10);
            let sql = "INSERT INTO stale_entries (chunk_id, project_id, terms)
                SELECT id, ?2, terms FROM chunks WHERE memory_id = ?1 AND live = 1";
            self.sql.execute(sql, params![record.key, record.project])?;
        }
        let sql = "UPDATE chunks SET live = 0 WHERE memory_id = ?1 AND live = 1";
        self.sql.execute(sql, params![record.key])
    }

    /// Removes as many as the budget allows, and returns whether that was all.
    pub fn remove_stale_entries(&self) -> Result<bool> {
        self.remove_some_stale_entries(true)
    }

    /// `is_indexed` is false in a copy of a store, where stale entries are only in the counts.
    pub(crate) fn remove_some_stale_entries(&self, is_indexed: bool) -> Result<bool> {
        while self.try_reserve() {
            if !self.remove_stale_entry(None, is_indexed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Removes this chunk's stale entry, or else the first, and returns whether there was one.
    fn remove_stale_entry(&self, chunk: Option<ChunkKey>, is_indexed: bool) -> Result<bool> {
        let sql = "DELETE FROM stale_entries WHERE chunk_id = COALESCE(?1, (SELECT MIN(chunk_id) FROM stale_entries))
            RETURNING chunk_id, project_id, terms";
        let stale = self.sql.optional(sql, params![chunk], |row| {
            Ok((row.get("chunk_id")?, row.get("project_id")?, self.read_terms(row)?))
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
        let term_keys = term_keys(self.codec, terms);
        self.count_terms(project, &term_keys, -1);
        self.count_chunk(project, terms.length(), -1);
        self.budget.spend(REMOVAL_COST * term_keys.len());
        if is_indexed {
            self.sql.index(IndexChange::RemoveChunk { chunk, project, term_keys })?;
        }
        Ok(())
    }
}

fn attributes(record: &Record, terms: &TermCounts) -> ChunkAttributes {
    ChunkAttributes {
        memory: record.key,
        project: record.project,
        kind: record.memory.kind,
        at: record.memory.at.as_microsecond(),
        expires_at: record.memory.expires.map_or(i64::MAX, Timestamp::as_microsecond),
        place: record.place,
        length: terms.length(),
    }
}
