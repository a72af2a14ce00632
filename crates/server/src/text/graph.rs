//! Entities, edges and walks.

use lorekeep_types::{Edge, EdgeChange, Entities, Entity, Explored, Node, Object, Related};

use super::layout::{Recipient, Render, counted, one_line, page_of};
use super::recalled::brief_hit;

const NAME_BYTES: usize = 100;

pub(super) fn name_and_type(entity: &Entity) -> String {
    format!("{} ({})", one_line(&entity.name, NAME_BYTES), one_line(&entity.entity_type, 40))
}

/// `bytes` is the most to show of its aliases, and of its properties.
fn entity_line(entity: &Entity, bytes: usize) -> String {
    let mut line = format!("  {}", name_and_type(entity));
    if !entity.aliases.is_empty() {
        line += &format!(" · also {}", one_line(&entity.aliases.join(", "), bytes));
    }
    line + &properties(&entity.properties, bytes)
}

fn properties(properties: &Object, bytes: usize) -> String {
    let json = serde_json::to_string(properties).ok().filter(|_| !properties.is_empty());
    json.map(|json| format!(" · {}", one_line(&json, bytes))).unwrap_or_default()
}

fn in_project(entity: &Entity) -> String {
    entity.project.as_ref().map(|name| format!(" · in {}", one_line(name, 60))).unwrap_or_default()
}

pub(crate) fn node_line(node: &Node) -> String {
    // Several projects may have an entity of the name that the walk starts from.
    if node.distance == 0 {
        return entity_line(&node.entity, 600) + &in_project(&node.entity);
    }
    entity_line(&node.entity, 120)
}

pub(crate) fn edge_line(edge: &Edge) -> String {
    let [from, relation, to] =
        [&edge.from, &edge.relation, &edge.to].map(|name| one_line(name, NAME_BYTES));
    let source = edge.derived_from.first().map(|id| format!(" (derived by the LLM from {id})"));
    let properties = properties(&edge.properties, 120);
    format!("  {from} -{relation}-> {to}{properties}{}", source.unwrap_or_default())
}

pub(crate) fn memories_heading(node: &Node) -> String {
    format!("Memories of {}:", one_line(&node.entity.name, NAME_BYTES))
}

impl Render for Entity {
    fn render(&self, _: Recipient) -> String {
        entity_line(self, usize::MAX).trim_start().to_owned() + &in_project(self)
    }
}

impl Render for Entities {
    fn render(&self, recipient: Recipient) -> String {
        let entities = self.entities.iter().map(|entity| entity.render(recipient));
        page_of(entities, "No entities.", self.next_cursor.as_deref())
    }
}

impl Render for Related {
    fn render(&self, _: Recipient) -> String {
        let mut lines = vec![match self.edge.as_ref().zip(self.edge_change) {
            Some((edge, EdgeChange::Created)) => format!("Related:\n{}", edge_line(edge)),
            Some((edge, EdgeChange::Exists)) => format!("Already related:\n{}", edge_line(edge)),
            Some((edge, EdgeChange::Removed)) => format!("Removed:\n{}", edge_line(edge)),
            None => format!("Tracked:\n{}", entity_line(&self.entity, 600)),
        }];
        if self.edge.is_some() && !self.created.is_empty() {
            let names = one_line(&self.created.join(", "), 2 * NAME_BYTES);
            lines.push(format!("New entities: {names}"));
        }
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

impl Render for Explored {
    fn render(&self, _: Recipient) -> String {
        if self.entities.is_empty() && self.offset > 0 {
            return "No more entities.".to_owned();
        } else if self.entities.is_empty() {
            return "No entities yet. relate tracks them.".to_owned();
        }
        let mut lines = vec!["Entities, nearest first:".to_owned()];
        lines.extend(self.entities.iter().map(node_line));
        lines.extend((!self.edges.is_empty()).then(|| "Edges:".to_owned()));
        lines.extend(self.edges.iter().map(edge_line));
        let mut shown = std::collections::HashSet::new();
        for node in &self.entities {
            let unseen: Vec<_> = node.memories.iter().filter(|hit| shown.insert(&hit.id)).collect();
            lines.extend((!unseen.is_empty()).then(|| memories_heading(node)));
            lines.extend(unseen.into_iter().map(brief_hit));
        }
        let memories: usize = self.entities.iter().map(|node| node.omitted_memories).sum();
        let next = self.offset + self.entities.len();
        let mut left_out = |count: usize, one, many, how: &str| {
            if count > 0 {
                lines.push(format!("{} left out; {how}.", counted(count as u64, one, many)));
            }
        };
        let how = format!("explore with offset {next}, or raise budget");
        left_out(self.omitted_entities, "more entity", "more entities", &how);
        let how = "pass relation or direction, or raise budget";
        left_out(self.omitted_edges, "more edge", "more edges", how);
        let how = "explore one entity, or recall its name in quotes";
        left_out(memories, "more memory", "more memories", how);
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}
