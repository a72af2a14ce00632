//! Merges entities, and moves entities and edges between projects, without losing what either knows.

use super::edges::StoredEdge;
use super::entities::{StoredEntity, absorb_properties};
use crate::error::Result;
use crate::model::{EntityKey, ProjectKey, ProjectSet};
use crate::sql::params;
use crate::transaction::Writer;

impl Writer<'_> {
    /// `into` takes over the edges of `from`, and then its names and properties. Returns false if the
    /// budget allowed only some of the edges to be moved.
    pub fn merge_entity(&self, from: EntityKey, into: EntityKey) -> Result<bool> {
        let both = self.entities([from])?.pop().zip(self.entities([into])?.pop());
        // Another call may have removed one since the merge began.
        let Some((from, mut into)) = both else { return Ok(true) };
        let sql = "SELECT id FROM edges WHERE from_id = ?1 OR to_id = ?1 LIMIT 1";
        while let Some(id) = self.sql.optional_value(sql, params![from.key])? {
            self.consume_edge(id, |edge| self.copy_edge(edge, &from, into.key))?;
            if !self.try_reserve() {
                return Ok(false);
            }
        }
        self.delete_entity(from.key)?;
        into.absorb(from);
        self.update_entity(&into).map(|()| true)
    }

    /// The entity is merged into any in that project that share a name with it. Returns false if the
    /// budget allowed only some of its edges to be moved.
    pub(crate) fn move_entity_to_project(
        &self,
        entity: EntityKey,
        into: ProjectKey,
    ) -> Result<bool> {
        let Some(entity) = self.entities([entity])?.pop() else { return Ok(true) };
        let mut same_named = Vec::<StoredEntity>::new();
        for name in entity.fields.names() {
            let found = self.entities_named(name, &ProjectSet::only(into))?.pop();
            same_named.extend(found.filter(|found| !same_named.contains(found)));
        }
        let Some((kept, others)) = same_named.split_first() else {
            return self.update_entity(&StoredEntity { project: into, ..entity }).map(|()| true);
        };
        for other in others.iter().chain([&entity]) {
            if !self.merge_entity(other.key, kept.key)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives one project's edges of an entity to another entity, which must have none yet.
    pub fn repoint_edges(&self, project: ProjectKey, from: EntityKey, to: EntityKey) -> Result<()> {
        ["from_id", "to_id"].into_iter().try_for_each(|end| {
            let sql = format!("UPDATE edges SET {end} = ?3 WHERE project_id = ?1 AND {end} = ?2");
            self.sql.execute(&sql, params![project, from, to])
        })
    }

    /// Copies the edges of one entity to another, except those between the two.
    pub fn move_edges(&self, from: &StoredEntity, into: EntityKey) -> Result<()> {
        let edges = self.edges_where("(from_id = ?1 OR to_id = ?1)", params![from.key])?;
        edges.into_iter().try_for_each(|edge| self.copy_edge(edge, from, into))
    }

    pub(crate) fn move_edge_to_project(&self, id: i64, into: ProjectKey) -> Result<()> {
        let copy = |edge| self.merge_edge(StoredEdge { project: into, ..edge }, "merged");
        self.consume_edge(id, copy)
    }

    /// Hands the edge to `copy`, and then deletes it.
    fn consume_edge(&self, id: i64, copy: impl FnMut(StoredEdge) -> Result<()>) -> Result<()> {
        self.edges_where("id = ?1", params![id])?.into_iter().try_for_each(copy)?;
        self.sql.execute("DELETE FROM edges WHERE id = ?1", params![id])
    }

    fn copy_edge(&self, edge: StoredEdge, from: &StoredEntity, into: EntityKey) -> Result<()> {
        let moved = |end| if end == from.key { into } else { end };
        if edge.from != edge.to && moved(edge.from) == moved(edge.to) {
            return Ok(());
        }
        let edge = StoredEdge { from: moved(edge.from), to: moved(edge.to), ..edge };
        self.merge_edge(edge, &from.fields.name)
    }

    /// Adds the edge, or adds what it knows to the one that is already there.
    fn merge_edge(&self, edge: StoredEdge, origin: &str) -> Result<()> {
        let ends = (edge.from, edge.relation.as_str(), edge.to);
        let Some(mut known) = self.edges_between(ends, &ProjectSet::only(edge.project))?.pop()
        else {
            return self.put_edge(&edge);
        };
        known.removed_at = known.removed_at.and(edge.removed_at);
        known.claim = edge.claim.and(known.claim);
        absorb_properties(&mut known.properties, edge.properties, origin);
        self.put_edge(&known)
    }
}
