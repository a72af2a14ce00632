//! The ways in which memories are classified.

use crate::choice::choice;

choice! {
    #[derive(Default)]
    Kind {
        #[default]
        Fact = "fact",
        Decision = "decision",
        Procedure = "procedure",
        Pattern = "pattern",
        Preference = "preference",
        Observation = "observation",
        Issue = "issue",
        Task = "task",
        Event = "event",
        Snippet = "snippet",
        Agent = "agent",
        Checkpoint = "checkpoint",
        Reflection = "reflection",
        Message = "message",
    }
}

choice! {
    /// Where a memory applies.
    Scope { Global = "global", Project = "project", File = "file" }
}

choice! {
    /// How recently a memory was of use.
    Tier { Working = "working", Hot = "hot", Warm = "warm", Cold = "cold", Archive = "archive" }
}
