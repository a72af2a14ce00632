//! The graph as the other products see it: types and relations as they were written, and entities that
//! an agent can delete.

use lorekeep_types::requests::{NamedProject, as_word};
use lorekeep_types::{Edge, Entity, Object, Result, former};
use serde_json::{Value, json};

use crate::call::{Call, text};

/// The property of an entity that was deleted. Erasing one takes an admin, and cannot be undone.
const DELETED: &str = "deleted";

pub(super) struct Graph {
    pub(super) entities: Vec<Entity>,
    pub(super) edges: Vec<Edge>,
}

fn as_written<'a>(word: &'a str, properties: &'a Object) -> &'a str {
    let written = properties.get(former::SPELLING).and_then(Value::as_str);
    written.filter(|written| as_word(written) == word).unwrap_or(word)
}

pub(super) fn type_of(entity: &Entity) -> &str {
    as_written(&entity.entity_type, &entity.properties)
}

pub(super) fn relation_of(edge: &Edge) -> &str {
    as_written(&edge.relation, &edge.properties)
}

pub(super) fn is_same(name: &str, other: &str) -> bool {
    name.trim().to_lowercase() == other.trim().to_lowercase()
}

impl Graph {
    pub(super) fn named(&self, name: &str) -> Option<&Entity> {
        let is_it = |own: &String| is_same(own, name);
        self.entities.iter().find(|entity| entity.aliases.iter().any(is_it) || is_it(&entity.name))
    }

    pub(super) fn with_id(&self, id: i64) -> Option<&Entity> {
        self.entities.iter().find(|entity| entity.id == id)
    }
}

impl Call<'_> {
    pub(super) fn graph(&self) -> Result<Graph> {
        let project = NamedProject { project: self.project().to_owned() };
        let (mut entities, edges) = self.engine.graph().entities_and_edges(&self.who, project)?;
        entities.retain(|entity| entity.properties.get(DELETED) != Some(&Value::Bool(true)));
        Ok(Graph { entities, edges })
    }

    pub(super) fn track(&self, name: &str, sort: &str, mut properties: Value) -> Result<Entity> {
        properties[DELETED] = Value::Null;
        let fields = json!({"from": name, "type": sort, "properties": properties, "project": self.word("project")});
        Ok(self.relate(fields)?.entity)
    }

    /// Returns whether the edge is new.
    pub(super) fn link(
        &self,
        from: &str,
        relation: &str,
        to: &str,
        project: Option<&str>,
    ) -> Result<bool> {
        let written = (as_word(relation) != relation).then(|| json!({former::SPELLING: relation}));
        let fields = json!({"from": from, "relation": relation, "to": to, "edge_properties": written, "project": project});
        Ok(self.relate(fields)?.edge_change == Some(lorekeep_types::EdgeChange::Created))
    }

    /// Takes a relation as the MCP memory server writes it.
    pub(super) fn link_globally(&self, given: &Value) -> Result<bool> {
        self.link(text(&given["from"]), text(&given["relationType"]), text(&given["to"]), None)
    }

    pub(super) fn unlink(&self, graph: &Graph, edge: &Edge) -> Result<()> {
        let ends = [edge.from_id, edge.to_id];
        let project = ends.into_iter().find_map(|end| graph.with_id(end)?.project.as_ref());
        let fields = json!({"from": edge.from, "relation": edge.relation, "to": edge.to, "remove": true, "project": project});
        self.relate(fields).map(drop)
    }

    /// The entity's edges go too.
    pub(super) fn delete_entity(&self, graph: &Graph, entity: &Entity) -> Result<()> {
        let mut edges =
            graph.edges.iter().filter(|edge| [edge.from_id, edge.to_id].contains(&entity.id));
        edges.try_for_each(|edge| self.unlink(graph, edge))?;
        let fields =
            json!({"from": entity.name, "properties": {DELETED: true}, "project": entity.project});
        self.relate(fields).map(drop)
    }
}
