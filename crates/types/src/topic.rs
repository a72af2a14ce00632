//! The sections of a briefing.

use crate::choice::choice;

choice! {
    /// A part of a briefing. They come in this order, which is also that of their claim on the
    /// budget.
    Topic {
        Handoff = "handoff",
        Pinned = "pinned",
        Path = "path",
        Task = "task",
        Decisions = "decisions",
        Open = "open",
        Preferences = "preferences",
        Checkpoint = "checkpoint",
        Procedures = "procedures",
        Recent = "recent",
    }
}
