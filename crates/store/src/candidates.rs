//! Finds chunks worth ranking. The filter applies before any limit.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Place, Posting, Quantized, Term};
use lorekeep_types::requests::{Cursor, Order, State};
use lorekeep_types::{Kind, Memory, Tier};

use crate::sql::{Admission, params};
use crate::{Label, ModelKey, ProjectKey, Reader, Record, Result, Selected, StoredChunk};

/// The memories with a label are listed if they are this few. If not, the database tests each.
const MAX_LISTED: usize = 4000;
const POSTINGS_A_PAGE: usize = 20_000;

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
            projects: self.with_merging(filter.projects.as_deref())?,
            kinds: filter.kinds.clone(),
            at: micros(filter.since, i64::MIN)..=micros(filter.until, i64::MAX),
            now: micros(filter.now, i64::MIN),
            ..Admission::default()
        };
        let mut candidates = Candidates { reader: self, admit };
        if let Some(tier) = filter.tier {
            match self.in_tier(tier, candidates.admit.projects.as_deref(), MAX_LISTED)? {
                Some(memories) => candidates.keep_only(memories),
                None => candidates.require(&format!("n.tier = '{tier}'")),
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
        self.admit
            .conditions
            .push(format!("(SELECT 1 FROM memories n WHERE n.id = m.id AND {condition}) = 1"));
    }

    /// Leaves out those that have a path, and none of these labels.
    fn keep_applying_to(&mut self, paths: &[Label]) -> Result<()> {
        let (reader, any_path) = (self.reader, [Label::within("")]);
        match reader.labelled(&any_path, MAX_LISTED)?.zip(reader.labelled(paths, MAX_LISTED)?) {
            Some((with_path, wanted)) => self.leave_out(&with_path - &wanted),
            None => {
                let (has_a_path, is_wanted) =
                    (reader.has_label(&any_path), reader.has_label(paths));
                self.admit.conditions.push(format!("(NOT {has_a_path} OR {is_wanted})"));
            }
        }
        Ok(())
    }

    /// Leaves out those whose admission score is low.
    pub fn keep_admitted(&mut self) {
        let score = "(SELECT s.admission FROM standing s WHERE s.memory_id = m.id)";
        self.admit.conditions.push(format!("{score} >= {}", lorekeep_types::Admission::LOW));
    }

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
        match self.reader.labelled(labels, MAX_LISTED)? {
            Some(memories) => narrowed.keep_only(memories),
            None => narrowed.admit.conditions.push(self.reader.has_label(labels)),
        }
        Ok(narrowed)
    }

    /// Those that have none of the labels.
    pub fn without(&self, labels: &[Label]) -> Result<Self> {
        let mut narrowed = self.clone();
        match self.reader.labelled(labels, MAX_LISTED)? {
            Some(memories) => narrowed.leave_out(memories),
            None => {
                narrowed.admit.conditions.push(format!("NOT {}", self.reader.has_label(labels)))
            }
        }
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
        let term_key = self.reader.codec.term_key(term);
        self.reader.sql.postings(term_key, &*self.for_an_index()?, ChunkKey(i64::MAX), limit)
    }

    /// The memories that have the term. Its postings are read a page at a time.
    pub fn with_term(&self, term: Term) -> Result<BTreeSet<MemoryKey>> {
        let (term_key, admit) = (self.reader.codec.term_key(term), self.for_an_index()?);
        let (mut memories, mut before) = (BTreeSet::new(), ChunkKey(i64::MAX));
        loop {
            let page = self.reader.sql.postings(term_key, &admit, before, POSTINGS_A_PAGE)?;
            memories.extend(page.iter().map(|posting| posting.memory));
            match page.get(POSTINGS_A_PAGE - 1) {
                Some(last) => before = last.chunk,
                None => return Ok(memories),
            }
        }
    }

    /// An index still has what a task is about to trash, which must not crowd out the rest.
    fn for_an_index(&self) -> Result<Cow<'_, Admission>> {
        if !self.reader.is_trashing_in(self.admit.projects.as_deref())? {
            return Ok(Cow::Borrowed(&self.admit));
        }
        let mut narrowed = self.clone();
        narrowed.require(&self.reader.is_live("n")?);
        Ok(Cow::Owned(narrowed.admit))
    }

    /// The nearest chunks and their cosines, nearest first.
    pub fn nearest(
        &self,
        model: ModelKey,
        query: &Quantized,
        limit: usize,
    ) -> Result<Vec<(ChunkKey, f32)>> {
        // The index is approximate, so ask for more and measure those.
        let rough =
            self.reader.sql.nearest(model, query, &*self.for_an_index()?, 2 * limit + 50)?;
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
        let sql = format!("SELECT COUNT(*) FROM memories m WHERE {}", self.in_state(State::Live)?);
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
        let sql = format!(
            "SELECT m.id FROM memories m WHERE {} AND (m.{order}, m.id) < (?1, ?2)
             ORDER BY m.{order} DESC, m.id DESC LIMIT ?3",
            self.in_state(state)?
        );
        self.reader.sql.memory_keys(&sql, params![after.order, after.row, limit])
    }

    /// All that [`Self::page`] would list, in the order of saving.
    pub fn selected(&self, state: State) -> Result<Vec<Selected>> {
        let sql = format!(
            "SELECT m.id, m.version, m.project_id, CASE WHEN {} THEN 0 ELSE 1 END FROM memories m WHERE {}",
            self.reader.is_live("m")?,
            self.in_state(state)?
        );
        let mut all = self.reader.sql.all(&sql, &[], |mut row| {
            Ok(Selected {
                key: MemoryKey(row.int()?),
                version: row.int()?,
                project: ProjectKey(row.int()?),
                is_in_trash: row.flag()?,
            })
        })?;
        all.sort_unstable_by_key(|memory| memory.key);
        Ok(all)
    }

    /// SQL for the `memories m` that pass and are in this state.
    fn in_state(&self, state: State) -> Result<String> {
        let (is_live, is_kept) = (self.reader.is_live("m")?, self.reader.is_not_being_purged("m")?);
        let state = match state {
            State::Live => return Ok(format!("{is_live} AND {}", self.admit.condition())),
            State::Expired => format!("{is_live} AND m.expires_at <= {}", self.admit.now),
            State::Trash => format!("{} AND {is_kept}", self.reader.is_in_trash("m")?),
            State::All => is_kept,
        };
        Ok(format!("{state} AND {}", Admission { now: i64::MIN, ..self.admit.clone() }.condition()))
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
        let sql =
            format!("SELECT m.id FROM memories m WHERE {} {order}", self.in_state(State::Live)?);
        self.reader.sql.memory_keys(&sql, &[])
    }
}
