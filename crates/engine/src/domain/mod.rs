//! The rules and the background work that several services share.

pub(crate) mod beliefs;
pub(crate) mod conversation;
pub(crate) mod due;
pub(crate) mod edit;
pub(crate) mod filter;
pub(crate) mod graph;
pub(crate) mod hits;
pub(crate) mod pool;
pub(crate) mod projects;
pub(crate) mod replacements;
pub(crate) mod selection;
pub(crate) mod session_log;
pub(crate) mod similar;
pub(crate) mod tasks;
pub(crate) mod usage;
pub(crate) mod view;
