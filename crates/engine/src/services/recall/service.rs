//! Defines the service, which runs the stages of a recall.

use lorekeep_store::Reader;
use lorekeep_types::requests::Recall;
use lorekeep_types::{Hit, Permission, Recalled, Result};

use super::latest::list_latest;
use super::plan::plan;
use super::present::present;
use super::rank::rank;
use super::retrieve::retrieve;
use super::scope::SearchScope;
use crate::base::{Database, Principal};
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;
use crate::models::reranking::Reranking;

/// This many of the best hits count as used.
const USED_HITS: usize = 3;

pub struct RecallService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) reranking: &'a Reranking,
    pub(crate) usage: &'a UsageLog,
}

impl RecallService<'_> {
    pub fn search(&self, who: &Principal, request: Recall) -> Result<Recalled> {
        let counts_as_use = request.query.is_some() && request.as_of.is_none();
        let query = request.query.clone().unwrap_or_default();
        let mut recalled = self.peek(who, request)?;
        recalled.notes.extend(self.embeddings.notice_language(&query));
        // A memory that is only listed, or only the nearest to a query, has not been used.
        if counts_as_use {
            let is_of_use = |hit: &&Hit| !hit.weak && hit.outdated_by.is_none();
            let used = recalled.hits.iter().take(USED_HITS).filter(is_of_use);
            self.usage.record(used.map(|hit| &hit.id), self.db.now());
        }
        Ok(recalled)
    }

    /// Searches without counting the hits as used, for a person who is browsing.
    pub fn peek(&self, who: &Principal, request: Recall) -> Result<Recalled> {
        who.require(Permission::Read)?;
        self.search_in(&request, |reader| SearchScope::of(reader, who, &request, self.db.now()))
    }

    /// Runs a recall within `scope`, which must hold only what the caller may read.
    pub(crate) fn search_in(
        &self,
        request: &Recall,
        scope: impl Fn(&Reader<'_>) -> Result<SearchScope>,
    ) -> Result<Recalled> {
        let _pause = self.embeddings.pause_jobs();
        let (plan, ahead) = plan(self.db, self.embeddings, request, &scope)?;
        if plan.query.text.is_empty() {
            return self.db.read(|reader| list_latest(reader, &plan));
        }
        let retrieved = self.db.read(|reader| retrieve(reader, self.embeddings, &plan, ahead))?;
        // Only the present model's vectors are searched, and the store has just moved to another.
        if plan
            .embedded
            .as_ref()
            .is_ok_and(|own| self.embeddings.space().is_none_or(|now| now.key != own.space.key))
        {
            return self.search_in(request, scope);
        }
        let ranking =
            rank(&plan, retrieved, |query, passages| self.reranking.score(query, passages));
        Ok(present(&plan, ranking))
    }
}
