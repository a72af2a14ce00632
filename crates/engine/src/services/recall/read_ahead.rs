//! Reads the best matches by keyword while the query is embedded, so that both cores are at work.

use lorekeep_search::keys::ChunkKey;
use lorekeep_search::text::Query;
use lorekeep_store::{Candidates, ModelKey, Reader};
use lorekeep_types::Result;
use lorekeep_types::requests::Recall;

use super::keywords::Keywords;
use super::scope::SearchScope;
use crate::domain::pool::Pool;

/// All of this comes from earlier snapshots than retrieval's.
pub(super) struct ReadAhead {
    pub(super) keywords: Keywords,
    /// This holds the best chunks by keyword.
    pub(super) pool: Pool,
    /// These are found only if the embedding is ready before the keywords are, as in a very large store.
    pub(super) nearest: Option<Vec<ChunkKey>>,
}

impl ReadAhead {
    /// Only retrieval finds which memories pass phrases and `as_of`.
    pub(super) fn is_possible(scope: &SearchScope, query: &Query) -> bool {
        scope.as_of.is_none() && query.required.is_empty() && query.excluded.is_empty()
    }

    pub(super) fn read(
        reader: &Reader<'_>,
        scope: &SearchScope,
        asked: (&Recall, &Query),
        model: ModelKey,
    ) -> Result<Self> {
        let (candidates, mut pool) = (reader.candidates(&scope.filter)?, Pool::new(Some(model)));
        let keywords = Keywords::read(reader, (&candidates, scope.projects()), asked, &[])?;
        pool.add(reader, candidates.chunks(keywords.best.iter().copied())?)?;
        Ok(Self { keywords, pool, nearest: None })
    }

    /// Returns `None` if a memory has changed since, for its new text may be missing from the postings.
    pub(super) fn if_current(
        mut self,
        reader: &Reader<'_>,
        candidates: &Candidates<'_>,
        model: Option<ModelKey>,
    ) -> Result<Option<Self>> {
        if !self.pool.is_current(candidates, model)? {
            return Ok(None);
        }
        self.pool.read_missing_vectors(reader).map(|()| Some(self))
    }
}
