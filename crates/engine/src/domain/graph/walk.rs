//! Walks along edges, breadth first and within bounds.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use lorekeep_store::{EntityKey, StoredEdge, StoredEntity};
use lorekeep_types::Result;
use lorekeep_types::requests::Direction;

use crate::domain::view::View;

pub(crate) struct Walk<'a> {
    pub(crate) depth: usize,
    pub(crate) direction: Direction,
    pub(crate) relation: Option<&'a str>,
    pub(crate) max_entities: usize,
}

#[derive(Default)]
pub(crate) struct Walked {
    /// Each entity comes with its distance, nearest first.
    pub(crate) entities: Vec<(StoredEntity, usize)>,
    /// Each edge comes with the positions of its ends in `entities`, in the order of walking.
    pub(crate) edges: Vec<(usize, StoredEdge, usize)>,
    pub(crate) is_truncated: bool,
}

impl Walk<'_> {
    pub(crate) fn from(&self, view: View<'_>, start: Vec<StoredEntity>) -> Result<Walked> {
        let mut walked = Walked::default();
        let mut positions = HashMap::<EntityKey, usize>::new();
        for entity in start.into_iter().take(self.max_entities) {
            positions.insert(entity.key, walked.entities.len());
            walked.entities.push((entity, 0));
        }
        let (mut seen, mut first) = (HashSet::new(), 0);
        for distance in 1..=self.depth {
            let frontier = first..walked.entities.len();
            first = frontier.end;
            let keys: Vec<_> =
                walked.entities[frontier.clone()].iter().map(|(entity, _)| entity.key).collect();
            let is_on_frontier = |end| positions.get(&end).is_some_and(|at| frontier.contains(at));
            let mut edges = view.reader.edges_of(&keys, view.projects, view.now)?;
            edges.retain(|edge| {
                let is_followed = match self.direction {
                    Direction::Both => true,
                    Direction::Outgoing => is_on_frontier(edge.from),
                    Direction::Incoming => is_on_frontier(edge.to),
                };
                is_followed
                    && self.relation.is_none_or(|relation| relation == edge.relation)
                    && seen.insert((edge.from, edge.relation.clone(), edge.to))
            });
            let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
            let mut new = ends.filter(|end| !positions.contains_key(end)).unique().collect_vec();
            let room = self.max_entities - walked.entities.len();
            walked.is_truncated |= new.len() > room;
            new.truncate(room);
            let found = view.reader.entities(new.iter().copied())?.into_iter();
            let mut found: HashMap<_, _> = found.map(|entity| (entity.key, entity)).collect();
            for entity in new.iter().filter_map(|key| found.remove(key)) {
                if view.covers(entity.project) {
                    positions.insert(entity.key, walked.entities.len());
                    walked.entities.push((entity, distance));
                }
            }
            let placed = |edge: StoredEdge| {
                let (from, to) = (*positions.get(&edge.from)?, *positions.get(&edge.to)?);
                Some((from, edge, to))
            };
            walked.edges.extend(edges.into_iter().filter_map(placed));
        }
        Ok(walked)
    }
}
