//! What a client keeps for the times when its remote server cannot be reached.

mod last_briefing;
mod outbox;

pub(crate) use last_briefing::LastBriefing;
pub(crate) use outbox::{Kept, Outbox, undelivered};
