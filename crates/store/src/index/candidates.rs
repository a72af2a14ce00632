//! Finds chunks worth ranking. The filter applies before any limit.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Place, Posting, Quantized};
use lorekeep_search::text::Term;
use lorekeep_types::requests::{Cursor, Order, State};
use lorekeep_types::{Kind, MemoryId};

use super::chunks::StoredChunk;
use super::filter::Filter;
use crate::error::Result;
use crate::memories::Label;
use crate::model::{ModelKey, Record, SelectedMemory};
use crate::sql::{ChunkFilter, Row, TermSearch, VectorSearch, params, row_ids};
use crate::transaction::Reader;

/// The memories with a label are listed if they are this few. If not, the database tests each.
const MAX_LISTED: usize = 4000;
const POSTINGS_PER_PAGE: usize = 20_000;

/// The live memories that pass a filter.
#[derive(Clone)]
pub struct Candidates<'a> {
    reader: &'a Reader<'a>,
    filter: ChunkFilter,
}

impl<'a> Reader<'a> {
    pub fn candidates(&'a self, filter: &Filter) -> Result<Candidates<'a>> {
        let micros =
            |time: Option<Timestamp>, otherwise| time.map_or(otherwise, Timestamp::as_microsecond);
        let resolved = ChunkFilter {
            projects: self.with_merging(&filter.projects)?,
            kinds: filter.kinds.clone(),
            at: micros(filter.since, i64::MIN)..=micros(filter.until, i64::MAX),
            now: micros(filter.now, i64::MIN),
            ..ChunkFilter::default()
        };
        let mut candidates = Candidates { reader: self, filter: resolved };
        if let Some(tier) = filter.tier {
            match self.in_tier(tier, &candidates.filter.projects, MAX_LISTED)? {
                Some(memories) => candidates.keep_only(memories),
                None => candidates.filter.tier = Some(tier),
            }
        }
        for any in &filter.labels {
            candidates = candidates.having(any)?;
        }
        candidates = candidates.without(&filter.without)?;
        if let Some(any) = &filter.paths {
            candidates.keep_applying_to(any)?;
        }
        Ok(candidates)
    }
}

impl Candidates<'_> {
    /// `condition` is SQL on the memory as `n`.
    fn require(&mut self, condition: &str) {
        let test = format!("(SELECT 1 FROM memories n WHERE n.id = m.id AND {condition}) = 1");
        self.filter.conditions.push(test);
    }

    /// Leaves out the memories that have a path but none of these labels.
    fn keep_applying_to(&mut self, paths: &[Label]) -> Result<()> {
        let (reader, any_path) = (self.reader, [Label::within("")]);
        match reader.labelled(&any_path, MAX_LISTED)?.zip(reader.labelled(paths, MAX_LISTED)?) {
            Some((with_path, wanted)) => self.leave_out(&with_path - &wanted),
            None => {
                let has_a_path = reader.has_label_sql(&any_path);
                let is_wanted = reader.has_label_sql(paths);
                self.filter.conditions.push(format!("(NOT {has_a_path} OR {is_wanted})"));
            }
        }
        Ok(())
    }

    /// Leaves out the memories that a live one has superseded.
    pub fn keep_unsuperseded(&mut self) -> Result<()> {
        let ChunkFilter { projects, now, .. } = &self.filter;
        let condition = self.reader.is_unsuperseded_sql(projects, &now.to_string())?;
        self.filter.conditions.push(condition);
        Ok(())
    }

    /// Leaves out the memories whose admission score is low.
    pub fn keep_admitted(&mut self) {
        let score = "(SELECT s.admission FROM standing s WHERE s.memory_id = m.id)";
        self.filter.conditions.push(format!("{score} >= {}", lorekeep_types::Admission::LOW));
    }

    pub fn keep_only(&mut self, memories: impl IntoIterator<Item = MemoryKey>) {
        let before = self.filter.only.take();
        let was_kept = |memory: &_| before.as_ref().is_none_or(|kept| kept.contains(memory));
        self.filter.only = Some(memories.into_iter().filter(was_kept).collect());
    }

    pub fn leave_out(&mut self, memories: impl IntoIterator<Item = MemoryKey>) {
        self.filter.except.extend(memories);
    }

    /// An empty list means any kind.
    pub fn of_kinds(&self, kinds: &[Kind]) -> Self {
        let filter = ChunkFilter { kinds: kinds.to_vec(), ..self.filter.clone() };
        Self { reader: self.reader, filter }
    }

    /// Narrows to the memories that have any of the labels.
    pub fn having(&self, labels: &[Label]) -> Result<Self> {
        let mut narrowed = self.clone();
        match self.reader.labelled(labels, MAX_LISTED)? {
            Some(memories) => narrowed.keep_only(memories),
            None => narrowed.filter.conditions.push(self.reader.has_label_sql(labels)),
        }
        Ok(narrowed)
    }

    /// Narrows to the memories that have none of the labels.
    pub fn without(&self, labels: &[Label]) -> Result<Self> {
        let mut narrowed = self.clone();
        let has_none = || format!("NOT {}", self.reader.has_label_sql(labels));
        match self.reader.labelled(labels, MAX_LISTED)? {
            Some(memories) => narrowed.leave_out(memories),
            None => narrowed.filter.conditions.push(has_none()),
        }
        Ok(narrowed)
    }

    pub fn keep_between(&mut self, since: Timestamp, until: Timestamp) {
        let at = &self.filter.at;
        self.filter.at =
            since.as_microsecond().max(*at.start())..=until.as_microsecond().min(*at.end());
    }

    /// Reads the chunks that pass in this snapshot, in the order of their keys.
    ///
    /// An index may be ahead of the snapshot or behind it, so what [`Self::postings`] and
    /// [`Self::nearest`] return is only a suggestion. This and [`Self::records`] are the ways to read it.
    pub fn chunks(&self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<Vec<StoredChunk>> {
        let mut chunks = self.reader.live_chunks(keys)?;
        let passing: HashSet<_> =
            self.among(chunks.iter().map(|chunk| chunk.memory))?.into_iter().collect();
        chunks.retain(|chunk| passing.contains(&chunk.memory));
        Ok(chunks)
    }

    /// Reads the memories that pass in this snapshot, latest first.
    pub fn records(&self, memories: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<Record>> {
        self.reader.memories(self.among(memories)?)
    }

    /// The newest `limit` chunks that have the term.
    pub fn postings(&self, term: Term, limit: usize) -> Result<Vec<Posting>> {
        Ok(self.postings_of_each(&[term], limit)?.pop().unwrap_or_default())
    }

    /// Works like [`Self::postings`] for each term, in one round trip.
    pub fn postings_of_each(&self, terms: &[Term], limit: usize) -> Result<Vec<Vec<Posting>>> {
        let term_keys = &Vec::from_iter(terms.iter().map(|term| self.reader.codec.term_key(*term)));
        let (filter, before) = (&*self.index_filter()?, ChunkKey(i64::MAX));
        self.reader.sql.postings(TermSearch { term_keys, filter, before, limit })
    }

    /// The memories that have the term. Its postings are read a page at a time.
    pub fn with_term(&self, term: Term) -> Result<BTreeSet<MemoryKey>> {
        let (term_keys, filter) = (&[self.reader.codec.term_key(term)], self.index_filter()?);
        let (mut memories, mut before) = (BTreeSet::new(), ChunkKey(i64::MAX));
        loop {
            let search =
                TermSearch { term_keys, filter: &filter, before, limit: POSTINGS_PER_PAGE };
            let page = self.reader.sql.postings(search)?.pop().unwrap_or_default();
            memories.extend(page.iter().map(|posting| posting.memory));
            match page.get(POSTINGS_PER_PAGE - 1) {
                Some(last) => before = last.chunk,
                None => return Ok(memories),
            }
        }
    }

    /// An index still has what a task is about to trash, which must not crowd out the rest.
    fn index_filter(&self) -> Result<Cow<'_, ChunkFilter>> {
        if !self.reader.is_trashing_in(&self.filter.projects)? {
            return Ok(Cow::Borrowed(&self.filter));
        }
        let mut narrowed = self.clone();
        narrowed.require(&self.reader.is_live_sql("n")?);
        Ok(Cow::Owned(narrowed.filter))
    }

    /// The nearest chunks and their cosines, nearest first.
    pub fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        limit: usize,
    ) -> Result<Vec<(ChunkKey, f32)>> {
        // The index is approximate, so ask for more and measure those.
        let filter = self.index_filter()?;
        let search = VectorSearch { model, query, filter: &filter, limit: 2 * limit + 20 };
        let vectors = self.reader.vectors(model, &self.reader.sql.nearest(search)?)?;
        let measure = |(chunk, vector): (_, Quantized)| Some((chunk, vector.cosine(query)?));
        let mut nearest: Vec<(ChunkKey, f32)> = vectors.into_iter().filter_map(measure).collect();
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        nearest.truncate(limit);
        Ok(nearest)
    }

    /// Lists the latest first.
    pub fn latest(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        self.select(&format!("ORDER BY m.at DESC, m.id DESC LIMIT {limit}"))
    }

    /// Lists first the memory that was last said or reworded.
    pub fn last_asserted(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        self.select(&format!("ORDER BY m.asserted_at DESC, m.id DESC LIMIT {limit}"))
    }

    /// Lists the most important first, and among equals the one that was last said. Procedures of the
    /// same moment keep their order, since they are the sections of one file.
    pub fn most_important(&self, limit: usize) -> Result<Vec<MemoryKey>> {
        let ties = match (&self.filter.kinds[..], &self.filter.only) {
            ([Kind::Procedure], _) => "m.id",
            (_, Some(_)) => "CASE m.kind WHEN 'procedure' THEN m.id ELSE -m.id END",
            _ => "m.id DESC",
        };
        let order = format!("ORDER BY m.importance DESC, m.asserted_at DESC, {ties} LIMIT {limit}");
        if self.filter.kinds.len() < 2 || self.filter.only.is_some() {
            return self.select(&order);
        }
        // Asked for several kinds at once, SQLite reads the whole project instead of their index.
        let of_each = self.filter.kinds.iter().map(|kind| self.of_kinds(&[*kind]).select(&order));
        let mut narrowed = self.clone();
        narrowed.keep_only(of_each.collect::<Result<Vec<_>>>()?.concat());
        narrowed.select(&order)
    }

    /// Keeps the memories that pass, latest first.
    pub fn among(&self, memories: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<MemoryKey>> {
        self.select_among(memories, "m.id", |row| row.get("id"))
    }

    /// Whether these records from an earlier snapshot all pass in this one, with the same version, project and time.
    pub fn still_has<'r>(&self, records: impl Iterator<Item = &'r Record>) -> Result<bool> {
        let before: HashMap<_, _> = records
            .map(|own| (own.key, (own.memory.version, own.project, own.asserted_at)))
            .collect();
        let columns = "m.id, m.version, m.project_id, m.asserted_at";
        let now = self.select_among(before.keys().copied(), columns, |row| {
            Ok((
                row.get("id")?,
                (row.get("version")?, row.get("project_id")?, row.get("asserted_at")?),
            ))
        })?;
        Ok(HashMap::from_iter(now) == before)
    }

    fn select_among<T>(
        &self,
        memories: impl IntoIterator<Item = MemoryKey>,
        columns: &str,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let listed = row_ids(memories.into_iter().filter(|memory| self.filter.lists(*memory)));
        if listed.is_empty() {
            return Ok(Vec::new());
        }
        let sql = format!(
            "SELECT {columns} FROM memories m WHERE {} AND {} AND {} ORDER BY m.at + 0 DESC, m.id DESC",
            self.reader.sql.is_listed("m.id", "?1"),
            self.reader.is_live_sql("m")?,
            self.filter.to_sql_on_listed("?2")
        );
        self.reader.sql.all(&sql, params![&listed, self.filter.now], read)
    }

    pub fn versions(&self) -> Result<Vec<(MemoryId, u32)>> {
        let sql = format!(
            "SELECT m.public_id, m.version FROM memories m WHERE {}",
            self.in_state_sql(State::Live)?
        );
        self.reader.sql.all(&sql, &[], |row| Ok((row.get("public_id")?, row.get("version")?)))
    }

    pub fn count(&self) -> Result<u64> {
        self.count_in(State::Live)
    }

    pub fn count_in(&self, state: State) -> Result<u64> {
        let passes = self.in_state_sql(state)?;
        self.reader.sql.value(&format!("SELECT COUNT(*) FROM memories m WHERE {passes}"), &[])
    }

    /// Lists the latest first. Unlike the other methods, this can reach what is hidden. The filter's
    /// `now` only tells which memories have expired.
    pub fn page(
        &self,
        state: State,
        order: Order,
        after: Cursor,
        limit: usize,
    ) -> Result<Vec<MemoryKey>> {
        let sql = format!(
            "SELECT m.id FROM memories m WHERE {} AND (m.{order}, m.id) < (?1, ?2)
             ORDER BY m.{order} DESC, m.id DESC LIMIT ?3",
            self.in_state_sql(state)?
        );
        self.reader.sql.values(&sql, params![after.order, after.row, limit])
    }

    /// Selects all that [`Self::page`] would list, in the order of saving.
    pub fn selected(&self, state: State) -> Result<Vec<SelectedMemory>> {
        let sql = format!(
            "SELECT m.id, m.version, m.project_id, CASE WHEN {} THEN 0 ELSE 1 END AS is_in_trash FROM memories m WHERE {}",
            self.reader.is_live_sql("m")?,
            self.in_state_sql(state)?
        );
        let mut all: Vec<SelectedMemory> = self.reader.sql.all(&sql, &[], |row| {
            Ok(SelectedMemory {
                key: row.get("id")?,
                version: row.get("version")?,
                project: row.get("project_id")?,
                is_in_trash: row.get("is_in_trash")?,
            })
        })?;
        all.sort_unstable_by_key(|memory| memory.key);
        Ok(all)
    }

    /// Tests whether `memories m` passes and is in this state.
    fn in_state_sql(&self, state: State) -> Result<String> {
        let is_live = self.reader.is_live_sql("m")?;
        let is_kept = self.reader.is_not_being_purged_sql("m")?;
        let state = match state {
            State::Live => return Ok(format!("{is_live} AND {}", self.filter.to_sql())),
            State::Expired => format!("{is_live} AND m.expires_at <= {}", self.filter.now),
            State::Trash => format!("{} AND {is_kept}", self.reader.is_in_trash_sql("m")?),
            State::All => is_kept,
        };
        Ok(format!("{state} AND {}", ChunkFilter { now: i64::MIN, ..self.filter.clone() }.to_sql()))
    }

    /// The messages up to `reach` places from any of these, in no particular order.
    pub fn around(&self, places: &[Place], reach: u32) -> Result<Vec<MemoryKey>> {
        let mut found = Vec::new();
        for &Place { thread, position } in places {
            let sql = "SELECT id FROM memories WHERE thread_id = ?1 AND position BETWEEN ?2 AND ?3";
            let range =
                params![thread, position.saturating_sub(reach), position.saturating_add(reach)];
            found.extend(self.reader.sql.values::<MemoryKey>(sql, range)?);
        }
        self.among(found)
    }

    fn select(&self, order: &str) -> Result<Vec<MemoryKey>> {
        let passes = self.in_state_sql(State::Live)?;
        self.reader.sql.values(&format!("SELECT m.id FROM memories m WHERE {passes} {order}"), &[])
    }
}
