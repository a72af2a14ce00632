//! Finds the memories that answer a query.

mod connected;
mod facts;
mod gather;
mod narrow;
mod past;
mod reading;
mod scope;
mod search;
mod service;
mod typos;

pub(crate) use scope::View;
pub use service::RecallService;
