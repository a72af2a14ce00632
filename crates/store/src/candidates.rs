//! Finds chunks worth ranking. The filter applies before any limit.

use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Place, Posting, Quantized, Term};
use lorekeep_types::requests::{Cursor, Order, State};
use lorekeep_types::{Kind, Memory, Tier};

use crate::sql::{Admission, params};
use crate::{Label, ModelKey, ProjectKey, Reader, Record, Result, StoredChunk};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// `None` means every project.
    pub projects: Option<Vec<ProjectKey>>,
    /// Empty means any.
    pub kinds: Vec<Kind>,
    pub tier: Option<Tier>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// A memory must have at least one label from each of these.
    pub labels: Vec<Vec<Label>>,
    /// And none of these.
    pub without: Vec<Label>,
    /// If a memory has a path, it must have one of these.
    pub paths: Option<Vec<Label>>,
    /// What has expired by then is left out.
    pub now: Option<Timestamp>,
}

impl Filter {
    /// The test of all but the project, for a version that no index covers.
    pub fn admits(&self, memory: &Memory) -> bool {
        let has_labels = || {
            let own = Label::all_of(memory);
            self.labels.iter().all(|any| any.iter().any(|label| own.contains(label)))
                && !self.without.iter().any(|label| own.contains(label))
                && (memory.text.path.is_none()
                    || self
                        .paths
                        .as_ref()
                        .is_none_or(|any| any.iter().any(|label| own.contains(label))))
        };
        (self.kinds.is_empty() || self.kinds.contains(&memory.kind))
            && self.tier.is_none_or(|tier| tier == memory.tier)
            && self.since.is_none_or(|since| since <= memory.at)
            && self.until.is_none_or(|until| memory.at <= until)
            && self.now.is_none_or(|now| !memory.has_expired(now))
            && has_labels()
    }
}

/// The live memories that pass a filter.
#[derive(Clone)]
pub struct Candidates<'a> {
    reader: &'a Reader<'a>,
    admit: Admission,
}

impl<'a> Reader<'a> {
    pub fn candidates(&'a self, filter: &Filter) -> Result<Candidates<'a>> {
        let micros =
            |time: Option<Timestamp>, otherwise| time.map_or(otherwise, Timestamp::as_microsecond);
        let admit = Admission {
            projects: filter.projects.clone(),
            kinds: filter.kinds.clone(),
            at: micros(filter.since, i64::MIN)..=micros(filter.until, i64::MAX),
            now: micros(filter.now, i64::MIN),
            only: None,
            except: HashSet::new(),
        };
        let mut candidates = Candidates { reader: self, admit };
        if let Some(tier) = filter.tier {
            candidates.keep_only(self.in_tier(tier, filter.projects.as_deref())?);
        }
        for any in &filter.labels {
            candidates.keep_only(self.labelled(any)?);
        }
        candidates.leave_out(self.labelled(&filter.without)?);
        if let Some(any) = &filter.paths {
            let wanted: HashSet<_> = self.labelled(any)?.into_iter().collect();
            let with_path = self.labelled(&[Label::within("")])?;
            candidates.leave_out(with_path.into_iter().filter(|memory| !wanted.contains(memory)));
        }
        Ok(candidates)
    }
}

impl Candidates<'_> {
    pub fn keep_only(&mut self, memories: impl IntoIterator<Item = MemoryKey>) {
        let before = self.admit.only.take();
        let both = memories
            .into_iter()
            .filter(|memory| before.as_ref().is_none_or(|kept| kept.contains(memory)));
        self.admit.only = Some(both.collect());
    }

    pub fn leave_out(&mut self, memories: impl IntoIterator<Item = MemoryKey>) {
        self.admit.except.extend(memories);
    }

    /// Empty means any.
    pub fn of_kinds(&self, kinds: &[Kind]) -> Self {
        Self {
            reader: self.reader,
            admit: Admission { kinds: kinds.to_vec(), ..self.admit.clone() },
        }
    }

    /// Those that have any of the labels.
    pub fn having(&self, labels: &[Label]) -> Result<Self> {
        let mut narrowed = self.clone();
        narrowed.keep_only(self.reader.labelled(labels)?);
        Ok(narrowed)
    }

    pub fn keep_between(&mut self, since: Timestamp, until: Timestamp) {
        let at = &self.admit.at;
        self.admit.at =
            since.as_microsecond().max(*at.start())..=until.as_microsecond().min(*at.end());
    }

    /// Those of `keys` that pass in this snapshot, in order of key.
    ///
    /// An index may be ahead of the snapshot or behind it, so what [`Self::postings`] and
    /// [`Self::nearest`] return is only a suggestion. This and [`Self::records`] are the ways to read it.
    pub fn chunks(&self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<Vec<StoredChunk>> {
        let mut chunks = self.reader.chunks(keys)?;
        let passing: HashSet<_> =
            self.among(chunks.iter().map(|chunk| chunk.memory))?.into_iter().collect();
        chunks.retain(|chunk| passing.contains(&chunk.memory));
        Ok(chunks)
    }

    /// Those of `memories` that pass in this snapshot, latest first.
    pub fn records(&self, memories: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<Record>> {
        self.reader.memories(self.among(memories)?)
    }

    /// The newest `limit` chunks that have the term.
    pub fn postings(&self, term: Term, limit: usize) -> Result<Vec<Posting>> {
        self.reader.sql.postings(self.reader.codec.term_key(term), &self.admit, limit)
    }

    /// The nearest chunks and their cosines, nearest first.
    pub fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        limit: usize,
    ) -> Result<Vec<(ChunkKey, f32)>> {
        // The index is approximate, so ask for more and measure those.
        let rough = self.reader.sql.nearest(model, query, &self.admit, 2 * limit + 50)?;
        let vectors = self.reader.vectors(model, &rough)?;
        let mut nearest: Vec<_> = vectors
            .into_iter()
            .filter_map(|(chunk, vector)| Some((chunk, vector.cosine(query)?)))
            .collect();
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        nearest.truncate(limit);
        Ok(nearest)
    }

    /// Latest first.
    pub fn latest(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        self.select(&format!("ORDER BY m.at DESC, m.id DESC LIMIT {limit}"))
    }

    /// First the one that was last said or reworded.
    pub fn last_said(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        self.select(&format!("ORDER BY m.asserted_at DESC, m.id DESC LIMIT {limit}"))
    }

    /// The most important first, and among equals the one that was last said.
    pub fn foremost(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        let order =
            format!("ORDER BY m.importance DESC, m.asserted_at DESC, m.id DESC LIMIT {limit}");
        if self.admit.kinds.len() < 2 || self.admit.only.is_some() {
            return self.select(&order);
        }
        // Asked for several kinds at once, SQLite reads the whole project instead of their index.
        let of_each = self.admit.kinds.iter().map(|kind| self.of_kinds(&[*kind]).select(&order));
        let mut narrowed = self.clone();
        narrowed.keep_only(of_each.collect::<Result<Vec<_>>>()?.concat());
        narrowed.select(&order)
    }

    /// Those of `memories` that pass, latest first.
    pub fn among(&self, memories: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<MemoryKey>> {
        let mut narrowed = self.clone();
        narrowed.keep_only(memories);
        if narrowed.admit.only.as_ref().is_some_and(HashSet::is_empty) {
            return Ok(Vec::new());
        }
        narrowed.select("ORDER BY m.at DESC, m.id DESC")
    }

    pub fn count(&self) -> Result<u64> {
        let condition = self.admit.condition();
        let sql =
            format!("SELECT COUNT(*) FROM memories m WHERE m.deleted_at IS NULL AND {condition}");
        self.reader.sql.count(&sql, &[])
    }

    /// Latest first. Unlike the other methods, it can reach what is hidden: the filter's `now` only
    /// tells which memories have expired.
    pub fn page(
        &self,
        state: State,
        order: Order,
        after: Cursor,
        limit: usize,
    ) -> Result<Vec<MemoryKey>> {
        let expired = format!("m.deleted_at IS NULL AND m.expires_at <= {}", self.admit.now);
        let (now, state) = match state {
            State::Live => (self.admit.now, "m.deleted_at IS NULL"),
            State::Expired => (i64::MIN, expired.as_str()),
            State::Trash => (i64::MIN, "m.deleted_at IS NOT NULL"),
            State::All => (i64::MIN, "1 = 1"),
        };
        let sql = format!(
            "SELECT m.id FROM memories m WHERE {state} AND {} AND (m.{order}, m.id) < (?1, ?2)
             ORDER BY m.{order} DESC, m.id DESC LIMIT ?3",
            Admission { now, ..self.admit.clone() }.condition()
        );
        self.reader.sql.memory_keys(&sql, params![after.order, after.row, limit])
    }

    /// The messages up to `reach` places from any of these, in no particular order.
    pub fn around(&self, places: &[Place], reach: u32) -> Result<Vec<MemoryKey>> {
        let mut found = Vec::new();
        for &Place { thread, position } in places {
            let sql = "SELECT id FROM memories WHERE thread_id = ?1 AND position BETWEEN ?2 AND ?3";
            let range =
                params![thread, position.saturating_sub(reach), position.saturating_add(reach)];
            found.extend(self.reader.sql.memory_keys(sql, range)?);
        }
        self.among(found)
    }

    fn select(&self, order: &str) -> Result<Vec<MemoryKey>> {
        let condition = self.admit.condition();
        let sql = format!(
            "SELECT m.id FROM memories m WHERE m.deleted_at IS NULL AND {condition} {order}"
        );
        self.reader.sql.memory_keys(&sql, &[])
    }
}
