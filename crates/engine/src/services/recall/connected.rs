//! Finds the memories that belong in a reply whatever their own words: those on a named file, an
//! entity or a fact, and those that supersede a hit.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::Ranked;
use lorekeep_search::text::file_names;
use lorekeep_store::{Candidates, Label, Reader};
use lorekeep_types::requests::{Depth, Direction, Mode};
use lorekeep_types::{Result, Text, path};

use super::facts;
use super::plan::Plan;
use crate::domain::graph::{Walk, linked_to, memories_about};
use crate::domain::pool::Pool;
use crate::domain::replacements::Replacement;
use crate::domain::view::View;

/// At most this many notes on the named files are ranked.
const MAX_FILE_NOTES: usize = 30;
const MAX_FILE_NAMES: usize = 8;
/// This many of the best hits lead into the graph.
const LEADING_HITS: usize = 3;
/// For this many of the best hits, their successors and what has been ruled on them are read.
const CHECKED_HITS: usize = 30;
const MAX_ENTITIES: usize = 16;
const MEMORIES_PER_ENTITY: usize = 5;
const MAX_CHAIN: usize = 50;

#[derive(Default)]
pub(super) struct Connected {
    pub(super) of_files: Vec<MemoryKey>,
    pub(super) answers: Vec<MemoryKey>,
    /// Each memory comes with the distance of its entity, and the edge or name that led there.
    pub(super) through_graph: HashMap<MemoryKey, (usize, String)>,
    /// Each comes before those that continue its chain.
    pub(super) replacements: Vec<Replacement>,
    /// These are on the chains that were followed.
    pub(super) successors: Vec<MemoryKey>,
    /// Someone has ruled on these pairs, so the judge is not asked.
    pub(super) settled: Vec<(MemoryKey, MemoryKey)>,
}

impl Connected {
    /// `leading` holds the hits so far, best first.
    pub(super) fn read(
        reader: &Reader<'_>,
        candidates: &Candidates<'_>,
        plan: &Plan<'_>,
        pool: &Pool,
        leading: &[Ranked],
    ) -> Result<Self> {
        let (Plan { request, scope, query, .. }, mut connected) = (plan, Self::default());
        let view = scope.view(reader);
        if request.mode == Mode::Hybrid {
            connected.add_files(candidates, plan)?;
        }
        if request.mode == Mode::Hybrid && scope.as_of.is_none() {
            connected.answers = facts::answers(view, &query.text)?;
        }
        if request.depth == Depth::Deep {
            let good = leading.iter().take(LEADING_HITS).filter(|hit| !hit.confidence.is_weak());
            let texts = good.map(|hit| &pool.record(hit.index).memory.text);
            connected.add_graph(view, candidates, &query.text, texts)?;
        }
        let best = leading.iter().take(CHECKED_HITS.max(request.limit));
        let best = best.map(|hit| pool.record(hit.index).key).collect_vec();
        connected.add_successors(view, pool, &best)?;
        let conflicts = reader.conflicts_among(&best)?.into_iter();
        let settled = conflicts.filter(|conflict| conflict.kept.is_some());
        connected.settled = settled.map(|conflict| (conflict.earlier, conflict.later)).collect();
        Ok(connected)
    }

    fn add_files(&mut self, candidates: &Candidates<'_>, plan: &Plan<'_>) -> Result<()> {
        let mut labels = plan.scope.path.iter().flat_map(|path| path.exact.clone()).collect_vec();
        for name in file_names(&plan.query.text).take(MAX_FILE_NAMES).map(path::normal) {
            labels.push(Label::path_ending(&name));
            // The query may give more of the path than was stored.
            let endings = path::endings(&name).filter(|ending| ending.contains('/'));
            labels.extend(endings.map(Label::path));
        }
        if !labels.is_empty() {
            self.of_files = candidates.having(&labels)?.most_important(MAX_FILE_NOTES)?;
        }
        Ok(())
    }

    /// Walks from the entities that the query names, and those of its best hits.
    fn add_graph<'t>(
        &mut self,
        view: View<'_>,
        candidates: &Candidates<'_>,
        query: &str,
        best_hits: impl Iterator<Item = &'t Text>,
    ) -> Result<()> {
        let View { reader, projects, .. } = view;
        let mut start =
            linked_to(reader, &Text { content: query.to_owned(), ..Text::default() }, projects)?;
        let depth = if start.is_empty() { 1 } else { 2 };
        for text in best_hits {
            start.extend(linked_to(reader, text, projects)?);
        }
        let start = start.into_iter().unique_by(|entity| entity.key).take(MAX_ENTITIES / 2);
        let walk =
            Walk { depth, direction: Direction::Both, relation: None, max_entities: MAX_ENTITIES };
        let walked = walk.from(view, start.collect())?;
        let name = |position: &usize| &walked.entities[*position].0.fields.name;
        for (position, (entity, distance)) in walked.entities.iter().enumerate() {
            let mut edges = walked.edges.iter();
            let via = match edges.find(|(from, _, to)| *distance > 0 && *from.max(to) == position) {
                Some((from, edge, to)) => format!("{} {} {}", name(from), edge.relation, name(to)),
                None => entity.fields.name.clone(),
            };
            for record in memories_about(view, candidates, &entity.fields, MEMORIES_PER_ENTITY)?.0 {
                self.through_graph.entry(record.key).or_insert_with(|| (*distance, via.clone()));
            }
        }
        Ok(())
    }

    /// Reads what replaces each memory in the pool, and follows the chains of the best hits and of the memories
    /// found so far. Of several doubts only the latest is followed, or the chains would branch at every step.
    fn add_successors(&mut self, view: View<'_>, pool: &Pool, best: &[MemoryKey]) -> Result<()> {
        let mut followed: HashSet<_> = best.iter().copied().chain(self.memories()).collect();
        let mut old: Vec<_> = pool.memories().chain(self.memories()).collect();
        for _ in 0..MAX_CHAIN {
            let found = view.replacements(&old)?;
            let latest: HashMap<_, _> = found.iter().map(|own| (own.old, own.new)).collect();
            let leads_on = |own: &&Replacement| {
                followed.contains(&own.old) && (own.is_certain || latest[&own.old] == own.new)
            };
            let next = found.iter().filter(leads_on).map(|own| own.new).unique().collect_vec();
            self.replacements.retain(|known| !latest.contains_key(&known.old));
            self.replacements.extend(found);
            if next.is_empty() {
                break;
            }
            self.successors.extend(&next);
            (followed, old) = (next.iter().copied().collect(), next);
        }
        Ok(())
    }

    pub(super) fn memories(&self) -> impl Iterator<Item = MemoryKey> {
        let named = self.of_files.iter().chain(&self.answers);
        named.chain(self.through_graph.keys()).chain(&self.successors).copied()
    }
}
