//! Beliefs, the persona and reflections: `ask` about them, see `why` they hold, and `judge` them.

mod ask;
mod judge;
mod persona;
mod service;
mod why;

pub use service::InsightService;
