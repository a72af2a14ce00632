//! What an agent was shown and what it saved. A log holds ids and counts, and never a query.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;
use crate::{MemoryId, Provenance};

choice! {
    /// What an entry of a session's log tells of.
    LogEvent {
        Briefing = "briefing",
        Recall = "recall",
        /// Another tool that shows memories, such as `inspect`.
        Lookup = "lookup",
        PromptHook = "prompt_hook",
        FileHook = "file_hook",
        SubagentHook = "subagent_hook",
        Save = "save",
        Revision = "revision",
        Deletion = "deletion",
    }
}

replies! {
    pub struct SessionLogs {
        /// The last to be active comes first.
        pub logs: Vec<SessionLog>,
        pub next_cursor: Option<String>,
    }

    pub struct SessionLog {
        pub id: i64,
        pub project: Option<String>,
        /// The session that the agent started, if it did.
        pub session: Option<String>,
        /// That session's task.
        pub task: Option<String>,
        pub by: Provenance,
        #[schemars(with = "Time")]
        pub started_at: Timestamp,
        #[schemars(with = "Time")]
        pub last_at: Timestamp,
    }

    pub struct LogEntries {
        pub log: SessionLog,
        /// Newest first.
        pub entries: Vec<LogEntry>,
        pub next_cursor: Option<String>,
    }

    pub struct LogEntry {
        #[schemars(with = "Time")]
        pub at: Timestamp,
        pub event: LogEvent,
        /// The size of all that was shown, at four bytes a token. It is 0 for a write.
        pub tokens: usize,
        /// In the order in which they were shown.
        pub memories: Vec<LoggedMemory>,
    }

    pub struct LoggedMemory {
        pub id: MemoryId,
        /// The tokens that it took.
        #[schemars(range(max = u32::MAX))]
        pub tokens: usize,
    }

    /// The server has taken a report.
    pub struct Reported {}
}

impl LogEvent {
    pub fn is_a_write(self) -> bool {
        matches!(self, Self::Save | Self::Revision | Self::Deletion)
    }
}
