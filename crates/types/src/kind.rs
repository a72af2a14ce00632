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

choice! {
    /// Who can read a memory: all who can read its project, or only the user who saved it.
    #[derive(Default)]
    Audience {
        #[default]
        Shared = "shared",
        Private = "private",
    }
}

impl Audience {
    /// What a user saves has this audience, unless they choose one.
    pub fn default_for(kind: Kind, is_global: bool) -> Self {
        let is_personal = is_global || matches!(kind, Kind::Preference | Kind::Message);
        if is_personal { Self::Private } else { Self::Shared }
    }

    pub fn is_shared(&self) -> bool {
        *self == Self::Shared
    }
}
