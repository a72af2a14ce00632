//! One call of another product's tool or route: its arguments, and its ways into the engine.

use std::ops::Index;

use lorekeep_engine::{Engine, Principal};
use lorekeep_search::text::{Query, TermCounts};
use lorekeep_server::budget::{log, tokens_in};
use lorekeep_types::requests::{
    ById, Forget, List, NamedProject, NamedSession, Remember, Report, Request,
};
use lorekeep_types::{
    Choice, EVERY_PROJECT, Error, ErrorCode, Hit, Kind, LogEvent, LoggedMemory, Memory, MemoryId,
    Permission, ProjectInfo, Related, Result, Saved, Session, Stats, former, limits,
};
use serde_json::{Value, json};

/// A weak hit among this many is still shown if it has a word of the query.
const WEAK_HITS_CONSIDERED: usize = 3;

pub(crate) struct Call<'a> {
    pub(super) engine: &'a Engine,
    pub(super) who: Principal,
    pub(super) given: Value,
}

pub(super) struct Found {
    pub(super) hit: Hit,
    pub(super) memory: Memory,
    /// The share of the query's words that it has.
    pub(super) overlap: f32,
}

/// An argument that was not given is null.
impl Index<&str> for Call<'_> {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        &self.given[name]
    }
}

pub(super) fn parsed<R: Request>(arguments: Value) -> Result<R> {
    R::parse(arguments)
}

/// Turns a failure that only says "not found" into `None`.
pub(super) fn if_found<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub(super) fn overlap(query: &str, memory: &Memory) -> f32 {
    let (wanted, own) =
        (Query::parse(query).terms(), TermCounts::of(memory.text.searched_fields()));
    wanted.iter().filter(|term| own.count(**term) > 0).count() as f32 / wanted.len().max(1) as f32
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Messages come by the thousand, and would crowd the rest out of any list.
pub(super) fn kinds_but(others: &[Kind]) -> Vec<Kind> {
    let kinds = Kind::ALL.iter().copied();
    kinds.filter(|kind| *kind != Kind::Message && !others.contains(kind)).collect()
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        mut who: Principal,
        needs: &[Permission],
    ) -> Result<Self> {
        // All are checked first, so that a call of several steps is not refused halfway.
        needs.iter().try_for_each(|needed| who.require(*needed))?;
        // None of these products goes by the caller's folder.
        let labels = who.labels_mut();
        (labels.project, labels.root, labels.path) = (None, None, None);
        Ok(Self { engine, who, given: json!({}) })
    }

    pub(super) fn given(&self, given: Value) -> Self {
        Self { engine: self.engine, who: self.who.clone(), given }
    }

    /// An argument that was not given is empty.
    pub(super) fn text(&self, name: &str) -> &str {
        text(&self[name])
    }

    /// A blank argument counts as absent.
    pub(super) fn word(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|word| !word.is_empty())
    }

    /// `default` stands for anything below 1.
    pub(super) fn count(&self, name: &str, default: usize) -> usize {
        self[name].as_u64().filter(|count| *count > 0).map_or(default, |count| count as usize)
    }

    pub(super) fn flag(&self, name: &str, default: bool) -> bool {
        self[name].as_bool().unwrap_or(default)
    }

    /// Any text will do, since one that is no id is merely not found.
    pub(super) fn id(&self, name: &str) -> MemoryId {
        self.text(name).parse().unwrap_or_else(|_| former::memory_id(self.text(name)))
    }

    /// A call that names no project covers all of them.
    pub(super) fn project(&self) -> &str {
        self.word("project").unwrap_or(EVERY_PROJECT)
    }

    pub(super) fn memory(&self, id: &MemoryId) -> Result<Memory> {
        self.engine.memories().get(&self.who, ById { id: id.clone() })
    }

    /// Takes one of our ids, or one in the product's shape.
    pub(super) fn session(&self, id: &str) -> Result<Session> {
        self.engine.sessions().get(&self.who, NamedSession { session: former::session_id(id) })
    }

    pub(super) fn project_named(&self, name: &str) -> Result<ProjectInfo> {
        self.engine.projects().get(&self.who, NamedProject { project: name.to_owned() })
    }

    /// The memory that an argument names, unless it is in the trash.
    pub(super) fn live(&self, name: &str) -> Result<Option<Memory>> {
        let memory = if_found(self.memory(&self.id(name)))?;
        Ok(memory.filter(|memory| memory.deleted_at.is_none()))
    }

    pub(super) fn remember(&self, fields: Value) -> Result<(Memory, Saved)> {
        let request: Remember = parsed(fields)?;
        let saved = self.engine.memories().remember(&self.who, request.clone())?;
        if self.who.may(Permission::Read) {
            return Ok((self.memory(&saved.id)?, saved));
        }
        Ok((request.to_memory(saved.id.clone(), saved.at), saved))
    }

    /// A blank text or an empty list clears its field, and null leaves it.
    pub(super) fn revise(&self, memory: &Memory, mut fields: Value) -> Result<Memory> {
        let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        if given.clone().next().is_none() {
            return Err(Error::invalid("Nothing to change. Pass a field besides the id."));
        }
        let is_empty = |value: &Value| {
            *value == json!([]) || value.as_str().is_some_and(|text| text.trim().is_empty())
        };
        let cleared: Vec<_> =
            given.filter(|(_, value)| is_empty(value)).map(|(name, _)| name.clone()).collect();
        if cleared.iter().any(|name| name == "content") {
            return Err(Error::invalid("The text cannot be empty. Leave it out to keep it."));
        }
        (fields["id"], fields["clear"]) = (json!(memory.id), cleared.into());
        Ok(self.engine.memories().revise(&self.who, parsed(fields)?)?.memory)
    }

    pub(super) fn forget(&self, memory: &Memory, reason: Option<&str>) -> Result<Memory> {
        let request: Forget = parsed(json!({"id": memory.id, "reason": reason}))?;
        let deleted_at = Some(self.engine.memories().forget(&self.who, request)?.deleted_at);
        Ok(Memory { deleted_at, ..memory.clone() })
    }

    pub(super) fn relate(&self, fields: Value) -> Result<Related> {
        self.engine.graph().relate(&self.who, parsed(fields)?)
    }

    /// The latest comes first.
    pub(super) fn list(&self, mut filter: Value, limit: usize) -> Result<Vec<Memory>> {
        filter["project"] = self.project().into();
        if filter["kind"].is_null() {
            filter["kind"] = json!(kinds_but(&[]));
        }
        let mut memories = Vec::new();
        loop {
            filter["limit"] = (limit - memories.len()).min(limits::HITS).into();
            let page = self.engine.memories().list(&self.who, parsed::<List>(filter.clone())?)?;
            memories.extend(page.memories);
            match page.next_cursor.filter(|_| memories.len() < limit) {
                Some(cursor) => filter["cursor"] = cursor.into(),
                None => return Ok(memories),
            }
        }
    }

    /// The oldest comes first.
    pub(super) fn all(&self, filter: Value) -> Result<Vec<Memory>> {
        Ok(self.list(filter, usize::MAX)?.into_iter().rev().collect())
    }

    /// Searches for the argument `query`, and keeps the weak hits too.
    pub(super) fn hits(&self, mut filter: Value, limit: usize) -> Result<Vec<Found>> {
        (filter["query"], filter["project"]) = (self["query"].clone(), self.project().into());
        filter["limit"] = limit.min(limits::HITS).into();
        let mut found = Vec::new();
        for hit in self.engine.recall().search(&self.who, parsed(filter)?)?.hits {
            if let Some(memory) = if_found(self.memory(&hit.id))?.filter(|_| !hit.superseded) {
                found.push(Found { overlap: overlap(self.text("query"), &memory), hit, memory });
            }
        }
        Ok(found)
    }

    /// These products have no way to mark a hit as weak, so such hits are left out.
    pub(super) fn search(&self, filter: Value, limit: usize) -> Result<Vec<Found>> {
        let hits = self.hits(filter, limit)?.into_iter().enumerate();
        let good = hits.filter(|(rank, found)| found.is_good_at(*rank)).map(|(_, found)| found);
        let good = Vec::from_iter(good);
        self.log(LogEvent::Recall, good.iter().map(|found| &found.memory))?;
        Ok(good)
    }

    /// These products show a memory whole, so the session's log counts its content.
    pub(super) fn log<'m>(
        &self,
        event: LogEvent,
        shown: impl IntoIterator<Item = &'m Memory>,
    ) -> Result<()> {
        let logged = |own: &Memory| LoggedMemory {
            id: own.id.clone(),
            tokens: tokens_in(&own.text.content),
        };
        let memories = Vec::from_iter(shown.into_iter().map(logged));
        let tokens = memories.iter().map(|memory| memory.tokens).sum();
        log(self.engine, &self.who, || Report {
            event: Some(event),
            tokens,
            memories,
            ..Report::default()
        })
    }

    pub(super) fn stats(&self, by: &str) -> Result<Stats> {
        let request = parsed(json!({"project": self.word("project"), "by": by}))?;
        self.engine.status().stats(&self.who, request)
    }

    /// A search with no query would list everything.
    pub(super) fn require_query(&self) -> Result<()> {
        let query = self.word("query").map(drop);
        query.ok_or_else(|| Error::invalid("query is empty. Say what to look for."))
    }
}

impl Found {
    pub(super) fn is_good_at(&self, rank: usize) -> bool {
        !self.hit.weak || self.overlap == 1.0 || (rank < WEAK_HITS_CONSIDERED && self.overlap > 0.0)
    }
}

/// Looks a count up in the breakdowns of the stats.
pub(super) fn count_of(stats: &Stats, value: &str) -> u64 {
    let mut counts = stats.breakdowns.iter().flat_map(|breakdown| &breakdown.counts);
    counts.find(|count| count.name == value).map_or(0, |count| count.memories)
}

/// How many memories can be found by meaning.
pub(super) fn embedded(stats: &Stats) -> u64 {
    let is_on = stats.embedder.health != lorekeep_types::Health::Off;
    if is_on { stats.memories.saturating_sub(stats.pending) } else { 0 }
}
