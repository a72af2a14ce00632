//! Stage 2 of a recall: reads, from one snapshot, all that ranking and presenting will need.

use std::panic;
use std::thread::{self, ScopedJoinHandle};

use lorekeep_search::rank::WINDOW;
use lorekeep_store::{JobKind, Reader};
use lorekeep_types::Result;

use super::connected::Connected;
use super::keywords::Keywords;
use super::narrow::Eligible;
use super::plan::Plan;
use super::read_ahead::ReadAhead;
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

pub(super) fn retrieve(
    reader: &Reader<'_>,
    embeddings: &Embeddings,
    plan: &Plan<'_>,
    ahead: Option<ReadAhead>,
) -> Result<Retrieved> {
    let (projects, embedded) = (plan.scope.projects(), plan.embedded.as_ref().ok());
    let mut notes = plan.notes.clone();
    let Eligible { current, past, lacks_phrases } =
        Eligible::read(reader, &plan.scope, &plan.query, &mut notes)?;

    let past_chunks = past::chunks(reader, &past)?;
    let model = embedded.map(|embedded| embedded.space.key);
    let ahead = ahead.map_or(Ok(None), |own| own.if_current(reader, &current, model))?;
    let (keywords, pool, nearest) = match ahead {
        Some(ReadAhead { keywords, pool, nearest }) => (keywords, pool, nearest),
        None => {
            let asked = (plan.request, &plan.query);
            let keywords = Keywords::read(reader, (&current, projects), asked, &past_chunks)?;
            (keywords, Pool::new(model), None)
        }
    };

    let mut chunks = past::best(reader, past_chunks, &keywords, embedded)?;
    let mut pool = pool.with_versions(past, &chunks);
    let question = plan.question(&keywords);
    let (early, known) = (pool.candidates(), pool.chunk_keys());
    // Another core measures what was read ahead, while this one searches by vector.
    let (scores, matching) = thread::scope(|threads| {
        let measure = || Scores::measuring(&question, &early);
        let scores = (!early.is_empty()).then(|| threads.spawn(measure));
        let matching = gather::matching(reader, &current, plan, &keywords, nearest, &known);
        (scores.map_or(Ok(Scores::default()), ScopedJoinHandle::join), matching)
    });
    let mut scores = scores.unwrap_or_else(|cause| panic::resume_unwind(cause));
    chunks.extend(matching?);
    pool.add(reader, chunks)?;

    scores.update(plan.request.mode, &question, &pool.candidates(), &keywords.postings);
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
