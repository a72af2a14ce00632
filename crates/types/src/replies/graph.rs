//! Replies about entities and edges.

use crate::choice::choice;
use crate::{Hit, MemoryId, Object};

choice! {
    EdgeChange { Created = "created", Exists = "exists", Removed = "removed" }
}

replies! {
    pub struct Entity {
        pub id: i64,
        pub name: String,
        #[serde(rename = "type")]
        pub entity_type: String,
        pub project: Option<String>,
        pub aliases: Vec<String>,
        pub properties: Object,
    }

    pub struct Edge {
        pub from: String,
        pub relation: String,
        pub to: String,
        pub from_id: i64,
        pub to_id: i64,
        pub properties: Object,
        /// The memories from which the LLM derived it; empty if someone recorded it.
        pub derived_from: Vec<MemoryId>,
    }

    pub struct Related {
        /// `from`, or what it was merged into.
        pub entity: Entity,
        pub edge: Option<Edge>,
        pub edge_change: Option<EdgeChange>,
        /// The names of the entities that are new.
        pub created: Vec<String>,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    #[derive(Default)]
    pub struct Explored {
        /// Nearest first.
        pub entities: Vec<Node>,
        /// The edges between these entities, and from them to the entities of earlier pages.
        pub edges: Vec<Edge>,
        /// How many entities were skipped, as asked.
        pub offset: usize,
        /// How many more were reached. They start at `offset` plus the number of `entities`.
        pub omitted_entities: usize,
        pub omitted_edges: usize,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    /// An entity as a walk found it. Its `id` is 0 if it is only a name that memories mention.
    pub struct Node {
        #[serde(flatten)]
        pub entity: Entity,
        /// How many edges it is from the start.
        pub distance: usize,
        /// The latest memories that are about it or mention it.
        pub memories: Vec<Hit>,
        pub omitted_memories: usize,
    }

    pub struct Entities {
        /// Newest first.
        pub entities: Vec<Entity>,
        pub next_cursor: Option<String>,
    }
}
