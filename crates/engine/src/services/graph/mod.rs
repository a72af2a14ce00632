//! The operations on the knowledge graph: `relate`, `explore`, and editing entities.

mod explore;
mod present;
mod relate;
mod service;

pub(crate) use present::present_entity;
pub use service::GraphService;
