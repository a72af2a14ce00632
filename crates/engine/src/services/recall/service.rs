//! Recall: read the query, narrow by filters and phrases, gather candidates, and rank them.

use std::cmp::Reverse;
use std::sync::Arc;

use lorekeep_store::{Candidates, JobKind, Label, Reader, Record};
use lorekeep_types::requests::{Depth, Recall};
use lorekeep_types::{Health, Hit, Permission, Recalled, Result};

use super::scope::View;
use super::{narrow, past};
use crate::base::{Database, Principal};
use crate::domain::hits;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;
use crate::models::reranking::Reranking;

/// How many of the best hits count as used.
const USED_HITS: usize = 3;

/// The memories that pass a view's filters and a query's phrases.
pub(super) struct Searched<'a> {
    pub(super) current: Candidates<'a>,
    /// Only with `as_of`.
    pub(super) past: Vec<Record>,
}

/// Finds the memories that answer a query.
pub struct RecallService {
    pub(crate) db: Database,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) reranking: Arc<Reranking>,
    pub(crate) usage: Arc<UsageLog>,
}

impl RecallService {
    pub fn search(&self, who: &Principal, request: Recall) -> Result<Recalled> {
        let is_a_use = request.query.is_some() && request.as_of.is_none();
        let recalled = self.peek(who, request)?;
        // Being listed, or being merely the nearest to a query, is no use.
        if is_a_use {
            let is_of_use = |hit: &&Hit| !hit.weak && hit.outdated_by.is_none();
            let used = recalled.hits.iter().take(USED_HITS).filter(is_of_use);
            self.usage.record(used.map(|hit| &hit.id), self.db.now());
        }
        Ok(recalled)
    }

    /// A recall that counts as no use of its hits, for a person who is browsing.
    pub fn peek(&self, who: &Principal, request: Recall) -> Result<Recalled> {
        who.require(Permission::Read)?;
        let mut notes = Vec::new();
        let view =
            self.db.read(|reader| View::of(reader, who, &request, self.db.now(), &mut notes))?;
        self.recall_in(&view, &request, notes)
    }

    pub(crate) fn recall_in(
        &self,
        view: &View,
        request: &Recall,
        mut notes: Vec<String>,
    ) -> Result<Recalled> {
        let _ahead_of_jobs = self.embeddings.ahead_of_jobs();
        let query = self.db.read(|reader| {
            narrow::parse(reader, &view.filter, request.query.as_deref().unwrap_or_default())
        })?;
        // Before the snapshot is taken, which should be as fresh and as brief as it can be.
        let reading = self.read_query(query, request, &view.filter, &mut notes)?;
        self.db.read(|reader| {
            let mut current = reader.candidates(&view.filter)?;
            let mut searched =
                Searched { past: past::versions(reader, view, &mut current)?, current };
            let phrases_found =
                narrow::by_phrases(reader, &mut searched, &reading.query, &mut notes)?;
            if reading.query.text.is_empty() {
                let hits = latest(reader, searched, view, request.limit)?;
                return Ok(Recalled { hits, notes, ..Recalled::default() });
            }
            notes.extend(match &reading.meaning {
                Ok(_) => backlog_note(self.embeddings.roughly_pending(reader, view.projects())?),
                Err(_) if request.depth == Depth::Quick => None,
                Err(Health::Off) => Some("Keyword search only: embeddings are off.".to_owned()),
                Err(health) => {
                    Some(format!("Keyword search only for now: the embedding model is {health}."))
                }
            });
            notes.extend(unindexed_note(reader.backlog(JobKind::Index, view.projects())?.pending));
            let mut hits = self.find_hits(reader, searched, view, &reading, request, &mut notes)?;
            hits.iter_mut().for_each(|hit| hit.weak |= !phrases_found);
            Ok(Recalled { hits, omitted: 0, keyword_only: reading.meaning.is_err(), notes })
        })
    }
}

fn backlog_note(pending: u64) -> Option<String> {
    memories_are(pending)
        .map(|are| format!("{are} still being embedded, and can be found only by keyword for now."))
}

fn unindexed_note(pending: u64) -> Option<String> {
    memories_are(pending)
        .map(|are| format!("{are} still being indexed, and may not be found for now."))
}

fn memories_are(count: u64) -> Option<String> {
    match count {
        0 => None,
        1 => Some("1 memory is".to_owned()),
        _ => Some(format!("{count} memories are")),
    }
}

/// With a path, its own notes come first, and then the others that apply to it.
fn latest(
    reader: &Reader<'_>,
    searched: Searched<'_>,
    view: &View,
    limit: usize,
) -> Result<Vec<Hit>> {
    let groups =
        view.path.as_ref().map(|path| vec![path.exact.clone(), path.all()]).unwrap_or_default();
    let mut keys = searched.current.latest(limit)?;
    for labels in &groups {
        keys.extend(searched.current.having(labels)?.latest(limit)?);
    }
    let mut records = reader.memories(keys)?;
    records.extend(searched.past);
    records.sort_by_cached_key(|record| {
        let own = if groups.is_empty() { Vec::new() } else { Label::all_of(&record.memory) };
        let group = groups.iter().position(|labels| labels.iter().any(|label| own.contains(label)));
        (group.unwrap_or(groups.len()), Reverse((record.memory.at, record.key)))
    });
    records.truncate(limit);
    hits::openings(reader, &records, view.projects(), view.now)
}
