//! The steps from a query that has been read to its hits.

use lorekeep_search::{
    Question, Ranked, blend_in, embedding_input, focus, put_current_first, rank, rank_by_vector,
    weigh,
};
use lorekeep_store::{Candidates, ProjectKey, Reader};
use lorekeep_types::requests::{Depth, Mode, Recall};
use lorekeep_types::{Hit, Result};

use super::reading::{Embedded, Reading};
use super::{Pool, gather, hit};
use crate::Engine;

/// How many of the best hits bring in the messages beside them.
const WITH_NEIGHBOURS: usize = 20;
/// How many of the best hits the cross-encoder reads.
const RERANKED: usize = 20;

impl Engine {
    pub(super) fn search(
        &self,
        reader: &Reader<'_>,
        candidates: &Candidates<'_>,
        projects: Option<&[ProjectKey]>,
        reading: &Reading,
        request: &Recall,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Hit>> {
        let (corpus, terms) = (reader.corpus(projects)?, reading.query.terms());
        let terms = weigh(&terms, &reader.frequencies(&terms, projects)?, &corpus);
        let postings = gather::postings_of(candidates, &terms)?;
        let embedded = reading.meaning.as_ref().ok();
        let question = Question::new(
            &reading.query,
            &terms,
            corpus,
            &reading.periods,
            embedded.map(Embedded::meaning),
        );

        let (mut pool, mut measured) =
            (Pool::new(embedded.map(|embedded| embedded.space.key)), Vec::new());
        let mut add_and_rank = |pool: &mut Pool, chunks| -> Result<Vec<Ranked>> {
            pool.add(reader, chunks)?;
            let chunks = pool.candidates();
            measured.extend(chunks[measured.len()..].iter().map(|chunk| question.measure(chunk)));
            Ok(match request.mode {
                Mode::Hybrid => rank(&question, &chunks, &measured, &postings),
                Mode::Vector => rank_by_vector(&question, &chunks, &measured),
            })
        };
        let mut ranked = add_and_rank(
            &mut pool,
            gather::matching(reader, candidates, reading, &postings, &corpus, request.limit)?,
        )?;
        let places: Vec<_> = ranked
            .iter()
            .take(WITH_NEIGHBOURS)
            .filter_map(|hit| pool.candidate(hit.index).place)
            .collect();
        if !places.is_empty() {
            ranked = add_and_rank(&mut pool, gather::neighbours(reader, candidates, &places)?)?;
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
            put_current_first(&question, &mut ranked, &pool.candidates(), &measured);
        }

        let present = |ranked: &Ranked| {
            let hit = hit::showing(pool.record(ranked.index), pool.span(ranked.index));
            Hit {
                score: ranked.score,
                weak: ranked.weak,
                outdated_by: ranked
                    .outdated_by
                    .map(|index| pool.candidate(index).memory.id.clone()),
                signals: if request.explain { ranked.explain() } else { Vec::new() },
                focus: if request.budget.is_some() { focus(&hit.excerpt, &terms) } else { 0 },
                ..hit
            }
        };
        Ok(ranked.iter().take(request.limit).map(present).collect())
    }
}
