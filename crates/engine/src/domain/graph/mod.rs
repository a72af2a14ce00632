//! Reads the knowledge graph: `links` between memories and entities, and a `walk` along edges.

mod links;
mod walk;

pub(crate) use links::{add_subjects, linked_to, memories_about};
pub(crate) use walk::Walk;
