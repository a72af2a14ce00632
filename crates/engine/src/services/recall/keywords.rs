//! Weighs a query's terms, and lists the chunks that have them.
//!
//! A posting is only a suggestion, so it may come from an earlier snapshot than its chunk does.

use lorekeep_search::keys::ChunkKey;
use lorekeep_search::rank::{Corpus, Posting, WeightedTerm, best_by_keyword, weigh_terms};
use lorekeep_search::text::Query;
use lorekeep_store::{Candidates, ProjectSet, Reader, StoredChunk};
use lorekeep_types::Result;
use lorekeep_types::requests::Recall;

use crate::domain::pool::postings_of;

const MAX_POSTINGS: usize = 20_000;
/// Twice as many rank no better, and most of a recall's time goes into reading them.
const FROM_EACH_INDEX: usize = 50;

pub(super) fn wanted_from_each_index(request: &Recall) -> usize {
    FROM_EACH_INDEX.max(request.limit)
}

#[derive(Default)]
pub(super) struct Keywords {
    /// The rarest comes first.
    pub(super) terms: Vec<WeightedTerm>,
    pub(super) corpus: Corpus,
    pub(super) postings: Vec<(WeightedTerm, Vec<Posting>)>,
    /// These chunks score highest by their postings.
    pub(super) best: Vec<ChunkKey>,
}

impl Keywords {
    /// `past` holds the chunks of past versions, which the store's counts lack.
    pub(super) fn read(
        reader: &Reader<'_>,
        (candidates, projects): (&Candidates<'_>, &ProjectSet),
        (request, query): (&Recall, &Query),
        past: &[StoredChunk],
    ) -> Result<Self> {
        let (terms, mut corpus) = (query.terms(), reader.corpus(projects)?);
        let mut frequencies = reader.frequencies(&terms, projects)?;
        for chunk in past {
            corpus.chunks += 1;
            corpus.length += u64::from(chunk.terms.length());
            for term in terms.iter().filter(|term| chunk.terms.count(**term) > 0) {
                *frequencies.entry(*term).or_default() += 1;
            }
        }
        let terms = weigh_terms(&terms, &frequencies, &corpus);
        let postings = postings_of(candidates, &terms, MAX_POSTINGS)?;
        let best = best_by_keyword(&postings, &corpus, wanted_from_each_index(request), |_| true);
        Ok(Self { terms, corpus, postings, best })
    }
}
