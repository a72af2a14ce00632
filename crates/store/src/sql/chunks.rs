//! What is passed to a backend's indexes of chunks: changes, searches and filters.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Place, Quantized};
use lorekeep_types::{Choice, Kind, Tier};

use super::conditions::{in_projects, is_among};
use crate::model::{ModelKey, ProjectKey, ProjectSet};

const ANY_TIME: RangeInclusive<i64> = i64::MIN..=i64::MAX;
/// A few known ids are found faster than through their project.
const PROJECT_UNINDEXED: &str = "m.project_id + 0";

pub(crate) enum IndexChange {
    AddChunk {
        chunk: ChunkKey,
        attributes: ChunkAttributes,
        term_keys: Vec<i64>,
    },
    /// The chunk must stay in its project.
    UpdateChunk {
        chunk: ChunkKey,
        attributes: ChunkAttributes,
        term_keys: Vec<i64>,
        added: Vec<i64>,
        removed: Vec<i64>,
    },
    RemoveChunk {
        chunk: ChunkKey,
        project: ProjectKey,
        term_keys: Vec<i64>,
    },
    AddVector {
        model: ModelKey,
        chunk: ChunkKey,
        vector: Quantized,
    },
    /// The chunk is live again, and may have a vector from before.
    RestoreVector(ChunkKey),
    /// Nearest chunks will be asked for by this model from now on.
    UseModel(ModelKey),
}

/// Asks, for each term, for the newest `limit` chunks before the chunk `before` that have it and pass the filter.
#[derive(Clone, Copy)]
pub(crate) struct TermSearch<'a> {
    pub(crate) term_keys: &'a [i64],
    pub(crate) filter: &'a ChunkFilter,
    pub(crate) before: ChunkKey,
    pub(crate) limit: usize,
}

/// Asks for roughly the `limit` nearest chunks that pass the filter, in any order.
pub(crate) struct VectorSearch<'a> {
    pub(crate) model: ModelKey,
    pub(crate) query: &'a Quantized,
    pub(crate) filter: &'a ChunkFilter,
    pub(crate) limit: usize,
}

/// What filters need to know about a chunk.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ChunkAttributes {
    pub(crate) memory: MemoryKey,
    pub(crate) project: ProjectKey,
    pub(crate) kind: Kind,
    pub(crate) at: i64,
    /// This is `i64::MAX` if the memory never expires.
    pub(crate) expires_at: i64,
    pub(crate) place: Option<Place>,
    pub(crate) length: u16,
}

/// Most filters treat alike all the chunks that have this in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ChunkGroup {
    project: ProjectKey,
    kind: Kind,
    expires: bool,
}

impl ChunkAttributes {
    pub(crate) fn group(&self) -> ChunkGroup {
        ChunkGroup { project: self.project, kind: self.kind, expires: self.expires_at != i64::MAX }
    }
}

/// A filter whose rare labels have been resolved to memories. The default passes everything.
#[derive(Clone)]
pub(crate) struct ChunkFilter {
    pub(crate) projects: ProjectSet,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) at: RangeInclusive<i64>,
    /// What has expired by this time is left out.
    pub(crate) now: i64,
    pub(crate) only: Option<HashSet<MemoryKey>>,
    pub(crate) except: HashSet<MemoryKey>,
    /// This is set only for a tier that has too many memories to list.
    pub(crate) tier: Option<Tier>,
    /// SQL on `m.id`, used where a list of memories would be too long.
    pub(crate) conditions: Vec<String>,
}

impl Default for ChunkFilter {
    fn default() -> Self {
        Self {
            projects: ProjectSet::All,
            kinds: Vec::new(),
            at: ANY_TIME,
            now: i64::MIN,
            only: None,
            except: HashSet::new(),
            tier: None,
            conditions: Vec::new(),
        }
    }
}

impl ChunkFilter {
    /// Lists what only the database can test, as SQL on `m.id`.
    pub(crate) fn conditions_on_id(&self) -> Vec<String> {
        let tier = self
            .tier
            .map(|tier| format!("(SELECT n.tier FROM memories n WHERE n.id = m.id) = '{tier}'"));
        self.conditions.iter().cloned().chain(tier).collect()
    }

    /// Tests everything except [`Self::conditions_on_id`].
    pub(crate) fn passes(&self, chunk: &ChunkAttributes) -> bool {
        self.admits(chunk.project, chunk.kind)
            && self.at.contains(&chunk.at)
            && chunk.expires_at > self.now
            && self.lists(chunk.memory)
    }

    /// Says whether all the chunks of a group pass, or none. Returns `None` if each has to be tested.
    pub(crate) fn verdict_on(&self, group: ChunkGroup) -> Option<bool> {
        let is_admitted = self.admits(group.project, group.kind);
        let tests_each =
            group.expires || self.at != ANY_TIME || self.only.is_some() || !self.except.is_empty();
        (!is_admitted || !tests_each).then_some(is_admitted)
    }

    fn admits(&self, project: ProjectKey, kind: Kind) -> bool {
        self.projects.contains(project) && (self.kinds.is_empty() || self.kinds.contains(&kind))
    }

    /// Tests `only` and `except`.
    pub(crate) fn lists(&self, memory: MemoryKey) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&memory))
            && !self.except.contains(&memory)
    }

    /// The whole filter as a condition on `memories m`. It does not look at the trash.
    pub(crate) fn to_sql(&self) -> String {
        self.to_sql_with(self.conditions_on_memory())
    }

    /// The same for a table `m` that has only a memory's id and what [`ChunkAttributes`] has.
    pub(crate) fn to_sql_on_chunks(&self) -> String {
        self.to_sql_with(self.conditions_on_id())
    }

    /// The same for a few memories that pass [`Self::lists`]. `now` is the parameter with the time, so
    /// that the statement is the same from call to call.
    pub(crate) fn to_sql_on_listed(&self, now: &str) -> String {
        self.join(PROJECT_UNINDEXED, self.conditions_on_memory(), now)
    }

    fn conditions_on_memory(&self) -> Vec<String> {
        // The tier's index would not help, and as an expression it is not tried.
        let tier = self.tier.map(|tier| format!("m.tier || '' = '{tier}'"));
        self.conditions.iter().cloned().chain(tier).collect()
    }

    fn to_sql_with(&self, others: Vec<String>) -> String {
        let (project, listed) = match &self.only {
            Some(only) => {
                (PROJECT_UNINDEXED, Some(is_among("m.id", only.difference(&self.except))))
            }
            None if self.except.is_empty() => ("m.project_id", None),
            None => ("m.project_id", Some(format!("NOT ({})", is_among("m.id", &self.except)))),
        };
        self.join(project, listed.into_iter().chain(others).collect(), &self.now.to_string())
    }

    fn join(&self, project: &str, mut conditions: Vec<String>, now: &str) -> String {
        conditions.insert(0, in_projects(project, &self.projects));
        if !self.kinds.is_empty() {
            let kinds: Vec<_> = self.kinds.iter().map(|kind| kind.name()).collect();
            conditions.push(format!("m.kind IN ('{}')", kinds.join("', '")));
        }
        if self.at != ANY_TIME {
            conditions.push(format!("m.at BETWEEN {} AND {}", self.at.start(), self.at.end()));
        }
        conditions.push(format!("(m.expires_at IS NULL OR m.expires_at > {now})"));
        conditions.join(" AND ")
    }
}
