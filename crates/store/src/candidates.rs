//! Finds chunks worth ranking. The filter applies before any limit.

use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, MemoryKey, Place, Posting, Quantized, Term};
use lorekeep_types::{Choice, Kind};

use crate::sql::{Admission, in_projects, is_among, params};
use crate::{Label, ModelKey, ProjectKey, Reader, Result};

#[derive(Debug, Clone, Default)]
pub struct Filter<'a> {
    /// `None` means every project.
    pub projects: Option<Vec<ProjectKey>>,
    /// Empty means any.
    pub kinds: Vec<Kind>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// A memory must have all of them.
    pub labels: Vec<Label<'a>>,
}

/// The live memories that pass a filter.
#[derive(Clone)]
pub struct Candidates<'a> {
    reader: &'a Reader<'a>,
    admit: Admission,
}

impl<'a> Reader<'a> {
    pub fn candidates(&'a self, filter: &Filter<'_>) -> Result<Candidates<'a>> {
        let micros =
            |time: Option<Timestamp>, otherwise| time.map_or(otherwise, Timestamp::as_microsecond);
        let admit = Admission {
            projects: filter.projects.clone(),
            kinds: filter.kinds.clone(),
            at: micros(filter.since, i64::MIN)..=micros(filter.until, i64::MAX),
            only: None,
            except: HashSet::new(),
        };
        let mut candidates = Candidates { reader: self, admit };
        for label in &filter.labels {
            let sql = "SELECT memory_id FROM labels WHERE label_key = ?1";
            let key = self.codec.label_key(label);
            candidates
                .keep_only(self.sql.all(sql, params![&key], |mut row| row.int().map(MemoryKey))?);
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

    pub fn keep_between(&mut self, since: Timestamp, until: Timestamp) {
        let at = &self.admit.at;
        self.admit.at =
            since.as_microsecond().max(*at.start())..=until.as_microsecond().min(*at.end());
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
        self.select(&format!("ORDER BY at DESC, id DESC LIMIT {limit}"))
    }

    /// The messages up to `reach` places from any of these, in no particular order.
    pub fn around(&self, places: &[Place], reach: u32) -> Result<Vec<MemoryKey>> {
        let mut found = Vec::new();
        for &Place { thread, position } in places {
            let sql = "SELECT id FROM memories WHERE thread_id = ?1 AND position BETWEEN ?2 AND ?3";
            let range =
                params![thread, position.saturating_sub(reach), position.saturating_add(reach)];
            found.extend(self.reader.sql.all(sql, range, |mut row| row.int().map(MemoryKey))?);
        }
        if found.is_empty() {
            return Ok(found);
        }
        let mut narrowed = self.clone();
        narrowed.keep_only(found);
        narrowed.select("")
    }

    fn select(&self, order: &str) -> Result<Vec<MemoryKey>> {
        let admit = &self.admit;
        let among = |keys: &HashSet<MemoryKey>| is_among("id", keys.iter().map(|key| key.0));
        // A few known ids are found faster than through their project.
        let project = if admit.only.is_some() { "project_id + 0" } else { "project_id" };
        let mut conditions = vec![in_projects(project, admit.projects.as_deref())];
        conditions.extend(admit.only.as_ref().map(among));
        conditions.push(format!("NOT ({})", among(&admit.except)));
        if !admit.kinds.is_empty() {
            let kinds: Vec<_> = admit.kinds.iter().map(|kind| kind.name()).collect();
            conditions.push(format!("kind IN ('{}')", kinds.join("', '")));
        }
        let sql = format!(
            "SELECT id FROM memories WHERE deleted_at IS NULL AND at BETWEEN ?1 AND ?2 AND {} {order}",
            conditions.join(" AND ")
        );
        self.reader.sql.all(&sql, params![*admit.at.start(), *admit.at.end()], |mut row| {
            row.int().map(MemoryKey)
        })
    }
}
