//! The frame of the graph, which its script draws, and the panel of the entity that is selected.

use askama::Template;
use lorekeep_types::requests::Explore;
use lorekeep_types::{EVERY_PROJECT, Edge, ErrorCode, Explored, Node, Permission, Result, former};
use serde_json::{Value, json};

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const NEIGHBOURS: usize = 60;

#[derive(Template)]
#[template(path = "graph.html")]
struct Graph<'a> {
    v: &'a PageRequest<'a>,
    around: Explored,
    problem: Option<String>,
}

impl Graph<'_> {
    /// Without an id, there are several if more than one project has an entity of this name.
    fn selected(&self) -> impl Iterator<Item = &Node> {
        let id = self.v.get("id").parse::<i64>().ok();
        let named = self.around.entities.iter().filter(|node| node.distance == 0);
        let id = id.filter(|id| named.clone().any(|node| node.entity.id == *id));
        named.filter(move |node| id.is_none_or(|id| node.entity.id == id))
    }

    /// A phrase finds those that are about it, and those that mention it.
    fn search_for(&self, node: &Node) -> String {
        let phrase = format!("\"{}\"", node.entity.name.replace('"', " "));
        words::href(
            "/ui/memories",
            &[("q", &phrase), ("project", node.entity.project.as_deref().unwrap_or_default())],
        )
    }

    fn properties_of<'n>(&self, node: &'n Node) -> impl Iterator<Item = (&'n String, &'n Value)> {
        node.entity.properties.iter().filter(|(name, _)| *name != former::SPELLING)
    }

    fn edges_of(&self, node: &Node) -> Vec<&Edge> {
        let touches = |edge: &&Edge| [edge.from_id, edge.to_id].contains(&node.entity.id);
        self.around.edges.iter().filter(touches).collect()
    }
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    v.who.require(Permission::Read)?;
    let defaults = json!({"project": EVERY_PROJECT, "depth": 1, "limit": NEIGHBOURS});
    let request = v.request(&["entity", "project", "limit"], defaults)?;
    let explored = (!v.get("entity").is_empty()).then(|| v.engine.graph().explore(v.who, request));
    let (around, problem) = match explored.transpose() {
        Err(error) if error.code == ErrorCode::NotFound => {
            (Explored::default(), Some(error.message))
        }
        other => (other?.unwrap_or_default(), None),
    };
    Page::new("Graph", &Graph { v, around, problem })
}
