//! The steps from a query that has been read to its hits.

use lorekeep_search::{
    Question, Ranked, blend_in, embedding_input, focus, put_current_first, put_successors_first,
    rank, rank_by_vector, weigh,
};
use lorekeep_store::Reader;
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Hit, Result};

use super::connected::Connected;
use super::reading::{Embedded, Reading};
use super::scope::View;
use super::service::{RecallService, Searched};
use super::{gather, past};
use crate::domain::hits;
use crate::domain::pool::{Pool, postings_of};

/// How many of the best hits bring in the messages beside them.
const WITH_NEIGHBOURS: usize = 20;
/// How many of the best hits the cross-encoder reads.
const RERANKED: usize = 20;

impl RecallService {
    pub(super) fn find_hits(
        &self,
        reader: &Reader<'_>,
        Searched { current, past }: Searched<'_>,
        view: &View,
        reading: &Reading,
        request: &Recall,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Hit>> {
        let (candidates, terms) = (&current, reading.query.terms());
        let mut corpus = reader.corpus(view.projects())?;
        let mut frequencies = reader.frequencies(&terms, view.projects())?;
        let past_chunks = past::chunks(reader, &past, &terms, &mut corpus, &mut frequencies)?;
        let terms = weigh(&terms, &frequencies, &corpus);
        let postings = postings_of(candidates, &terms, gather::POSTINGS_BUDGET)?;
        let embedded = reading.meaning.as_ref().ok();
        let question = Question::new(
            &reading.query,
            &terms,
            corpus,
            &reading.periods,
            embedded.map(Embedded::meaning),
        );

        let mut chunks = past::best(reader, past_chunks, (&terms, &corpus), embedded)?;
        let mut pool =
            Pool::new(embedded.map(|embedded| embedded.space.key)).with_versions(past, &chunks);
        chunks.extend(gather::matching(
            reader,
            candidates,
            reading,
            &postings,
            &corpus,
            request.limit,
        )?);
        let mut measured = Vec::new();
        let mut add_and_rank = |pool: &mut Pool, chunks| -> Result<Vec<Ranked>> {
            pool.add(reader, chunks)?;
            let chunks = pool.candidates();
            measured.extend(chunks[measured.len()..].iter().map(|chunk| question.measure(chunk)));
            Ok(match request.mode {
                Mode::Hybrid => rank(&question, &chunks, &measured, &postings),
                Mode::Vector => rank_by_vector(&question, &chunks, &measured),
            })
        };
        let mut ranked = add_and_rank(&mut pool, chunks)?;

        let places: Vec<_> = ranked
            .iter()
            .take(WITH_NEIGHBOURS)
            .filter_map(|hit| pool.candidate(hit.index).place)
            .collect();
        let mut more = gather::neighbours(reader, candidates, &places)?;
        let mut connected = Connected::default();
        if request.mode == Mode::Hybrid {
            connected.add_files(candidates, view, &reading.query.text)?;
        }
        if request.mode == Mode::Hybrid && view.as_of.is_none() {
            connected.add_facts(reader, view, &reading.query.text, (&pool, &ranked))?;
        }
        if request.depth == Depth::Deep {
            connected.add_graph(reader, candidates, view, &reading.query.text, (&pool, &ranked))?;
        }
        connected.add_successors(reader, view, &pool)?;
        let unranked =
            candidates.among(connected.memories().filter(|memory| !pool.has(*memory)))?;
        more.extend(gather::openings(reader, unranked)?);
        if !more.is_empty() {
            ranked = add_and_rank(&mut pool, more)?;
        }

        if request.depth == Depth::Deep {
            let passage = |hit: &Ranked| {
                embedding_input(&pool.candidate(hit.index).memory.text, pool.span(hit.index))
            };
            match self.reranking.score(
                &reading.query.text,
                &ranked.iter().take(RERANKED).map(passage).collect::<Vec<_>>(),
            ) {
                Ok(logits) => blend_in(&mut ranked, &logits),
                Err(health) => notes
                    .push(format!("Searched at standard depth: the reranking model is {health}.")),
            }
        }

        if request.mode == Mode::Hybrid {
            let (chunks, pairs) = (pool.candidates(), connected.ranked_pairs(&pool, &mut ranked));
            put_current_first(&question, &mut ranked, &chunks, &measured);
            connected.bring_up(&pool, &mut ranked, request.limit);
            put_successors_first(&question, &mut ranked, &chunks, &measured, &pairs);
        }

        let present = |ranked: &Ranked| {
            let record = pool.record(ranked.index);
            let hit = hits::showing(record, pool.span(ranked.index), view.now);
            Hit {
                score: ranked.score,
                weak: ranked.weak,
                via: connected.through_graph.get(&record.key).map(|(_, via)| via.clone()),
                outdated_by: ranked
                    .outdated_by
                    .map(|index| pool.candidate(index).memory.id.clone()),
                signals: if request.explain { ranked.explain() } else { Vec::new() },
                focus: if request.budget.is_some() { focus(&hit.excerpt, &terms) } else { 0 },
                ..hit
            }
        };
        ranked.truncate(request.limit);
        let mut hits: Vec<_> = ranked.iter().map(present).collect();
        let keys: Vec<_> = ranked.iter().map(|hit| pool.record(hit.index).key).collect();
        hits::mark_superseded(reader, &mut hits, &keys, &connected.supersessions)?;
        Ok(hits)
    }
}
