//! The reply that describes the store and its models.

use crate::requests::Facet;
use crate::{Admission, Hit, ProjectInfo, Session};

replies! {
    pub struct Stats {
        /// How many memories there are, outside the trash.
        pub memories: u64,
        /// Jobs left before every memory is searchable by meaning.
        pub pending: u64,
        /// How many of the pending jobs failed at their last try.
        pub failed: u64,
        /// Memories that have yet to be compared with the others, for conflicts.
        #[serde(default)]
        pub uncompared: u64,
        /// How many of `memories` are hidden because they have expired.
        pub expired: u64,
        /// How many of `memories` are kept out of briefings by their admission score.
        pub low_admission: u64,
        /// The mean of the score and of each part, over `memories`; null if there are none.
        pub admission: Option<Admission>,
        pub pinned: u64,
        /// How often, in all, memories have been of use.
        pub uses: u64,
        pub trashed: u64,
        pub entities: u64,
        pub open_conflicts: u64,
        pub open_sessions: u64,
        /// Largest first. Global memories count under `global`.
        pub projects: Vec<Count>,
        /// One for each facet in `by`.
        pub breakdowns: Vec<Breakdown>,
        /// Present if `project` was given and the token may read memories.
        pub overview: Option<Overview>,
        /// The project that this caller's saves go to.
        pub current_project: Option<String>,
        pub embedder: ModelStatus,
        /// The store is moving to this model. `embedder` answers until every memory has its vectors.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub next_embedder: Option<ModelStatus>,
        /// `off` unless the setting `reranker` is on and a deep recall has needed it.
        pub reranker: ModelStatus,
        /// Null unless one is set up.
        pub llm: Option<LlmStatus>,
        /// `sqlite` or `postgres`.
        pub database: String,
        pub encrypted: bool,
        pub version: String,
    }

    pub struct Count {
        pub name: String,
        pub memories: u64,
    }

    pub struct Breakdown {
        pub by: Facet,
        /// Dates latest first, the rest largest first.
        pub counts: Vec<Count>,
        /// How many more values there are.
        pub omitted: usize,
    }

    pub struct Overview {
        pub project: ProjectInfo,
        pub kinds: Vec<Count>,
        /// The most used tags.
        pub tags: Vec<Count>,
        pub open_issues_and_tasks: u64,
        pub last_session: Option<Session>,
        /// The latest decisions.
        pub decisions: Vec<Hit>,
    }

    pub struct ModelStatus {
        pub name: String,
        #[serde(flatten)]
        pub health: Health,
    }

    pub struct LlmStatus {
        #[serde(flatten)]
        pub model: ModelStatus,
        /// The most requests in a day, by UTC.
        pub daily_cap: u32,
        pub requests_today: u32,
        /// Input and output tokens, as the provider counts them.
        pub tokens_today: u64,
        /// Jobs that are not done.
        pub pending: u64,
        /// How many of the pending jobs failed at their last try.
        pub failed: u64,
    }

    #[serde(tag = "state", rename_all = "snake_case")]
    pub enum Health {
        Off,
        Downloading { done_bytes: u64, total_bytes: u64 },
        Loading,
        Ready,
        /// It is tried again in the background.
        Failing { error: String },
    }
}

impl std::fmt::Display for Health {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::Downloading { done_bytes, total_bytes } => write!(
                f,
                "downloading ({}% of {} MB)",
                done_bytes * 100 / total_bytes.max(&1),
                total_bytes / 1_000_000
            ),
            Self::Loading => f.write_str("loading"),
            Self::Ready => f.write_str("ready"),
            Self::Failing { error } => write!(f, "unavailable ({error})"),
        }
    }
}

impl Stats {
    /// Whether it counts no memory, not even in the trash.
    pub fn is_empty(&self) -> bool {
        self.memories + self.trashed == 0
    }
}
