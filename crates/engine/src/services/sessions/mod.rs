//! A session starts with a `briefing`, and ends with a summary and a handoff.

mod briefing;
mod sections;
mod service;

pub use service::SessionService;
pub(crate) use service::present_session;
