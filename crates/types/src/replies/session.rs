//! Replies about sessions and briefings.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::{Entity, Hit, Topic};

replies! {
    #[derive(Default)]
    pub struct Briefing {
        /// The session that was started, if one was.
        pub session: Option<String>,
        pub project: Option<String>,
        pub description: Option<String>,
        pub path: Option<String>,
        /// No memory is in two of them.
        pub sections: Vec<Section>,
        /// The entities that have the most edges.
        pub entities: Vec<Entity>,
        pub open_conflicts: u64,
        /// How many memories were left out because the caller's conversation has them.
        #[serde(default)]
        pub seen: usize,
        /// How many were left out because their code is gone from the caller's working tree.
        #[serde(default)]
        pub obsolete: usize,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    pub struct Section {
        pub topic: Topic,
        pub hits: Vec<Hit>,
        /// How many more there are.
        pub omitted: usize,
    }

    pub struct Session {
        pub id: String,
        pub project: Option<String>,
        pub task: Option<String>,
        pub path: Option<String>,
        pub user: Option<String>,
        pub device: Option<String>,
        pub client: Option<String>,
        pub token: Option<String>,
        #[schemars(with = "Time")]
        pub started_at: Timestamp,
        /// Null while it is open.
        #[schemars(with = "Option<Time>")]
        pub ended_at: Option<Timestamp>,
        /// Both are memories of the kind `checkpoint`.
        pub summary: Option<Hit>,
        pub handoff: Option<Hit>,
        /// Things the caller should know, as sentences.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notes: Vec<String>,
    }

    pub struct Sessions {
        /// Newest first.
        pub sessions: Vec<Session>,
        pub next_cursor: Option<String>,
    }
}
