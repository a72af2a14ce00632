//! Memories that belong in a reply for what they are connected to, whatever their own words: a file
//! that is named, an entity, a fact, or a hit that they supersede.

use std::collections::{HashMap, HashSet};

use lorekeep_search::{MemoryKey, Ranked, bring_up, file_names};
use lorekeep_store::{Candidates, Label, Reader};
use lorekeep_types::requests::Direction;
use lorekeep_types::{Result, Text, path};

use super::facts::Facts;
use super::scope::View;
use crate::domain::beliefs::Sight;
use crate::domain::graph::{Walk, linked_to, memories_about};
use crate::domain::pool::Pool;

/// Of each sort, how many are ranked, and how many of those are brought up.
const RANKED: usize = 30;
const BROUGHT_UP: usize = 3;
const FILES_IN_A_QUERY: usize = 8;
/// How many of the best hits lead into the graph.
const LEADING_HITS: usize = 3;
/// How many of them are checked for a fact that has been overtaken.
const CHECKED_HITS: usize = 5;
const ENTITIES: usize = 16;
const MEMORIES_OF_EACH: usize = 5;
const LONGEST_CHAIN: usize = 50;

#[derive(Default)]
pub(super) struct Connected {
    of_files: Vec<MemoryKey>,
    facts: Facts,
    /// Each with the distance of its entity, and what led to that.
    pub(super) through_graph: HashMap<MemoryKey, (usize, String)>,
    /// Pairs of a memory and its successor, each before those that continue its chain.
    pub(super) supersessions: Vec<(MemoryKey, MemoryKey)>,
}

impl Connected {
    pub(super) fn add_files(
        &mut self,
        candidates: &Candidates<'_>,
        view: &View,
        query: &str,
    ) -> Result<()> {
        let named = file_names(query).take(FILES_IN_A_QUERY).map(path::normal);
        let mut labels: Vec<_> = view.path.iter().flat_map(|path| path.exact.clone()).collect();
        for name in named {
            labels.push(Label::path_ending(&name));
            // The query may give more of the path than was stored.
            labels.extend(
                path::endings(&name).filter(|ending| ending.contains('/')).map(Label::path),
            );
        }
        if !labels.is_empty() {
            self.of_files = candidates.having(&labels)?.foremost(RANKED)?;
        }
        Ok(())
    }

    pub(super) fn add_facts(
        &mut self,
        reader: &Reader<'_>,
        view: &View,
        query: &str,
        (pool, ranked): (&Pool, &[Ranked]),
    ) -> Result<()> {
        let leading: Vec<_> =
            ranked.iter().take(CHECKED_HITS).map(|hit| pool.record(hit.index).key).collect();
        self.facts =
            Facts::of(Sight { reader, projects: view.projects(), now: view.now }, query, &leading)?;
        Ok(())
    }

    /// Walks from the entities that the query names, and those of its best hits.
    pub(super) fn add_graph(
        &mut self,
        reader: &Reader<'_>,
        candidates: &Candidates<'_>,
        view: &View,
        query: &str,
        (pool, ranked): (&Pool, &[Ranked]),
    ) -> Result<()> {
        let projects = view.projects();
        let mut start =
            linked_to(reader, &Text { content: query.to_owned(), ..Text::default() }, projects)?;
        let depth = if start.is_empty() { 1 } else { 2 };
        for hit in ranked.iter().take(LEADING_HITS).filter(|hit| !hit.weak) {
            start.extend(linked_to(reader, &pool.record(hit.index).memory.text, projects)?);
        }
        let mut seen = HashSet::new();
        start.retain(|entity| seen.insert(entity.key));
        start.truncate(ENTITIES / 2);
        let walk = Walk {
            projects,
            depth,
            direction: Direction::Both,
            relation: None,
            reach: ENTITIES,
            now: view.now,
        };
        let walked = walk.from(reader, start)?;
        let name = |position: &usize| &walked.entities[*position].0.fields.name;
        for (position, (entity, distance)) in walked.entities.iter().enumerate() {
            let edge = walked
                .edges
                .iter()
                .find(|(from, _, to)| *distance > 0 && *from.max(to) == position);
            let via = match edge {
                Some((from, edge, to)) => format!("{} {} {}", name(from), edge.relation, name(to)),
                None => entity.fields.name.clone(),
            };
            for record in
                memories_about(reader, candidates, &entity.fields, projects, MEMORIES_OF_EACH)?.0
            {
                self.through_graph.entry(record.key).or_insert_with(|| (*distance, via.clone()));
            }
        }
        Ok(())
    }

    /// Follows each chain from the memories in the pool, and from those found so far.
    pub(super) fn add_successors(
        &mut self,
        reader: &Reader<'_>,
        view: &View,
        pool: &Pool,
    ) -> Result<()> {
        let mut old: Vec<_> = pool.memories().chain(self.memories()).collect();
        for _ in 0..LONGEST_CHAIN {
            let pairs = reader.supersessions(Some(&old), view.projects(), view.now)?;
            if pairs.is_empty() {
                break;
            }
            old = pairs.iter().map(|(_, new)| *new).collect();
            self.supersessions.retain(|known| !pairs.contains(known));
            self.supersessions.extend(pairs);
        }
        Ok(())
    }

    pub(super) fn memories(&self) -> impl Iterator<Item = MemoryKey> {
        let successors = self.facts.overtaken.iter().chain(&self.supersessions).map(|(_, new)| new);
        let named = self.of_files.iter().chain(&self.facts.answers);
        named.chain(self.through_graph.keys()).chain(successors).copied()
    }

    /// Puts what answers outright and the best of a file's notes behind the best good hit, and the best from the graph behind
    /// all the good hits that leave room for them.
    pub(super) fn bring_up(&mut self, pool: &Pool, ranked: &mut [Ranked], limit: usize) {
        let key = |hit: &Ranked| pool.record(hit.index).key;
        let good = |ranked: &[Ranked], chosen: &[usize]| {
            ranked
                .iter()
                .take(limit)
                .filter(|hit| !hit.weak && !chosen.contains(&hit.index))
                .count()
        };
        // What is one edge away comes first, since no search by words would find it.
        let mut reached = Vec::new();
        for (position, hit) in ranked.iter().enumerate() {
            let Some(&(distance, _)) = self.through_graph.get(&key(hit)) else { continue };
            if !hit.weak && (position < limit || distance == 0) {
                self.through_graph.remove(&key(hit));
            } else {
                reached.push((distance.abs_diff(1), position, hit.index));
            }
        }
        reached.sort_unstable();
        reached.truncate(BROUGHT_UP.min(limit.div_ceil(2)));
        let reached: Vec<_> = reached.into_iter().map(|(.., index)| index).collect();
        let position = good(ranked, &reached).min((limit - reached.len()).max(1));
        bring_up(ranked, &reached, position, "graph");

        let mut brought_up = reached;
        for (memories, reason) in [(&self.of_files, "path"), (&self.facts.answers, "fact")] {
            let chosen = ranked.iter().filter(|hit| memories.contains(&key(hit)));
            let chosen: Vec<_> = chosen.take(BROUGHT_UP).map(|hit| hit.index).collect();
            bring_up(ranked, &chosen, good(ranked, &chosen).min(1), reason);
            brought_up.extend(chosen);
        }
        for hit in ranked.iter_mut().filter(|hit| brought_up.contains(&hit.index)) {
            hit.weak = false;
        }
    }

    /// The pairs of a memory and its successor of which both were ranked, as indexes into the pool.
    /// Marks the hits that a fact has overtaken.
    pub(super) fn ranked_pairs(&self, pool: &Pool, ranked: &mut [Ranked]) -> Vec<(usize, usize)> {
        let index =
            |key| ranked.iter().map(|hit| hit.index).find(|index| pool.record(*index).key == key);
        let indexes = |pairs: &[(MemoryKey, MemoryKey)]| -> Vec<_> {
            pairs.iter().filter_map(|(old, new)| index(*old).zip(index(*new))).collect()
        };
        let (overtaken, superseded) =
            (indexes(&self.facts.overtaken), indexes(&self.supersessions));
        for hit in ranked {
            hit.outdated_by =
                overtaken.iter().find(|(old, _)| *old == hit.index).map(|(_, new)| *new);
        }
        [overtaken, superseded].concat()
    }
}
