//! Replies as compact text, for agents and for the terminal.
//!
//! Our own words start at the margin. Stored text is indented or on a hit's own line, so that it
//! cannot pass itself off as another hit or as the server.

mod code;
mod conflicts;
mod graph;
mod insights;
mod layout;
mod maintenance;
mod memory;
mod projects;
mod recalled;
mod reports;
mod safety;
mod saved;
mod sessions;
mod stats;
mod tokens;

pub use code::code_facts;
pub(crate) use graph::{edge_line, memories_heading, node_line};
pub(crate) use insights::insight_lists;
pub(crate) use layout::weight;
pub use layout::{Recipient, Render, deadline, indented, one_line, printable};
pub(crate) use memory::page;
pub(crate) use recalled::brief_hit;
pub(crate) use sessions::heading;
