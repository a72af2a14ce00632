//! Stage 2 of a recall: reads, from one snapshot, all that ranking and presenting will need.

use lorekeep_search::rank::WINDOW;
use lorekeep_store::{JobKind, Reader};
use lorekeep_types::Result;

use super::connected::Connected;
use super::keywords::Keywords;
use super::narrow::Eligible;
use super::plan::Plan;
use super::score::Scores;
use super::{gather, past};
use crate::domain::pool::Pool;
use crate::domain::replacements::Marks;
use crate::models::embedding::Embeddings;

/// This many of the best hits bring in the messages beside them.
const WITH_NEIGHBOURS: usize = 20;

#[derive(Default)]
pub(super) struct Retrieved {
    pub(super) pool: Pool,
    /// These cover only the chunks that matched the query, and not those added for being related.
    pub(super) scores: Scores,
    pub(super) connected: Connected,
    pub(super) marks: Marks,
    pub(super) keywords: Keywords,
    pub(super) lacks_phrases: bool,
    pub(super) unembedded: u64,
    pub(super) unindexed: u64,
    pub(super) notes: Vec<String>,
}

/// `keywords` is what the plan has read ahead.
pub(super) fn retrieve(
    reader: &Reader<'_>,
    embeddings: &Embeddings,
    plan: &Plan<'_>,
    keywords: Option<Keywords>,
) -> Result<Retrieved> {
    let (projects, embedded) = (plan.scope.projects(), plan.embedded.as_ref().ok());
    let mut notes = plan.notes.clone();
    let Eligible { current, past, lacks_phrases } =
        Eligible::read(reader, &plan.scope, &plan.query, &mut notes)?;

    let past_chunks = past::chunks(reader, &past)?;
    let read = || Keywords::read(reader, (&current, projects), &plan.query, &past_chunks);
    let keywords = keywords.map_or_else(read, Ok)?;

    let mut chunks = past::best(reader, past_chunks, &keywords, embedded)?;
    let mut pool =
        Pool::new(embedded.map(|embedded| embedded.space.key)).with_versions(past, &chunks);
    chunks.extend(gather::matching(reader, &current, plan, &keywords)?);
    pool.add(reader, chunks)?;

    let mut scores = Scores::default();
    scores.update(
        plan.request.mode,
        &plan.question(&keywords),
        &pool.candidates(),
        &keywords.postings,
    );
    let connected = Connected::read(reader, &current, plan, &pool, &scores.hits)?;
    let best = scores.hits.iter().take(WITH_NEIGHBOURS);
    let places: Vec<_> = best.filter_map(|hit| pool.candidate(hit.index).place).collect();
    let mut related = gather::openings(reader, current.around(&places, WINDOW)?)?;
    let missing =
        current.among(connected.memories().filter(|memory| pool.get(*memory).is_none()))?;
    related.extend(gather::openings(reader, missing)?);
    if !related.is_empty() {
        pool.add(reader, related)?;
    }

    Ok(Retrieved {
        marks: Marks::read(reader, &connected.replacements, |key| pool.get(key))?,
        unembedded: embedded.map_or(Ok(0), |_| embeddings.estimate_pending(reader, projects))?,
        unindexed: reader.backlog(JobKind::Index, projects)?.pending,
        pool,
        scores,
        connected,
        keywords,
        lacks_phrases,
        notes,
    })
}
