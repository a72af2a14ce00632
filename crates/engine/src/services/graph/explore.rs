//! Walks from an entity, and shows what is known of each one reached.

use lorekeep_store::{Candidates, EntityFields, EntityKey, ProjectKey, StoredEntity};
use lorekeep_types::requests::Explore;
use lorekeep_types::{Edge, Explored, Node, Result};

use super::present::{no_such_entity, present_edge, present_entity};
use super::service::GraphService;
use crate::base::Principal;
use crate::domain::graph::{Walk, memories_about};
use crate::domain::hits;
use crate::domain::view::View;

/// The entity that was asked for shows more of its memories than the others.
const MEMORIES_OF_START: usize = 10;
const MEMORIES_OF_OTHERS: usize = 3;
const MAX_EDGES: usize = 5000;

impl GraphService<'_> {
    pub fn explore(&self, who: &Principal, request: Explore) -> Result<Explored> {
        View::read(self.db, who, request.project.as_deref(), |view| {
            let View { reader, projects, .. } = view;
            let nodes = Nodes { view, candidates: reader.candidates(&view.filter())? };
            let (start, depth) = match &request.entity {
                Some(name) => (reader.entities_named(name, projects)?, request.depth),
                None => {
                    (reader.top_entities(projects, Explore::MAX_ENTITIES)?, request.depth.min(1))
                }
            };
            if let Some(name) = request.entity.as_ref().filter(|_| start.is_empty()) {
                return nodes.untracked(name);
            }
            let (direction, relation) = (request.direction, request.relation.as_deref());
            let walked = Walk { depth, direction, relation, max_entities: Explore::MAX_ENTITIES }
                .from(view, start)?;
            let total = walked.entities.len();
            let page = request.offset.min(total)..(request.offset + request.limit).min(total);
            let mut edges: Vec<_> =
                walked.edges.iter().filter(|(from, _, to)| page.contains(from.max(to))).collect();
            edges.sort_by_key(|(from, _, to)| *from.max(to));
            let entity = |position: &usize| &walked.entities[*position].0;
            let node = |(entity, distance): &(StoredEntity, usize)| {
                let is_asked_for = *distance == 0 && request.entity.is_some();
                let memories = if is_asked_for { MEMORIES_OF_START } else { MEMORIES_OF_OTHERS };
                nodes.of(entity.clone(), *distance, memories)
            };
            let shown = edges.iter().take(MAX_EDGES).map(|(from, edge, to)| {
                let derived_from = reader.sources_of(edge)?;
                Ok(Edge { derived_from, ..present_edge(edge, entity(from), entity(to)) })
            });
            let cut = format!(
                "The walk stopped at {} entities. Lower depth, or pass relation.",
                Explore::MAX_ENTITIES
            );
            Ok(Explored {
                entities: walked.entities[page.clone()].iter().map(node).collect::<Result<_>>()?,
                omitted_edges: edges.len().saturating_sub(MAX_EDGES),
                edges: shown.collect::<Result<_>>()?,
                offset: page.start,
                omitted_entities: total - page.end,
                notes: Vec::from_iter(walked.is_truncated.then_some(cut)),
            })
        })
    }
}

struct Nodes<'a> {
    view: View<'a>,
    candidates: Candidates<'a>,
}

impl Nodes<'_> {
    fn of(&self, entity: StoredEntity, distance: usize, memories: usize) -> Result<Node> {
        let (records, omitted_memories) =
            memories_about(self.view, &self.candidates, &entity.fields, memories)?;
        let memories = hits::openings(self.view, &records)?;
        Ok(Node { entity: present_entity(entity), distance, memories, omitted_memories })
    }

    /// A path or an identifier needs no tracking to have memories that mention it.
    fn untracked(&self, name: &str) -> Result<Explored> {
        let entity = StoredEntity {
            key: EntityKey(0),
            project: ProjectKey::GLOBAL,
            project_name: None,
            tracked: false,
            fields: EntityFields { entity_type: "mention".to_owned(), ..EntityFields::named(name) },
        };
        let node = self.of(entity, 0, MEMORIES_OF_START)?;
        if node.memories.is_empty() {
            return Err(no_such_entity(self.view.reader, name, self.view.projects)?);
        }
        let note = "No entity has this name, but memories mention it. relate can track it.";
        Ok(Explored { entities: vec![node], notes: vec![note.to_owned()], ..Explored::default() })
    }
}
