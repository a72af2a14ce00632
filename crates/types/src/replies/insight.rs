//! Replies about beliefs and reflections.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::requests::{BeliefState, Sort};
use crate::{Conflict, Hit, Kind, MemoryId, Origin};

replies! {
    #[derive(Default)]
    pub struct Insights {
        /// Without a query: every live preference and the traits that hold, the most certain first.
        pub persona: Vec<Belief>,
        /// With a query: the beliefs that bear on it, the closest first.
        pub beliefs: Vec<Belief>,
        pub reflections: Vec<Reflection>,
        /// Without a query: the latest open conflicts.
        pub conflicts: Vec<Conflict>,
        /// With a query: good matches that are no evidence of those beliefs.
        pub related: Vec<Hit>,
        /// Items dropped to fit the limit or the budget.
        pub omitted: usize,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    pub struct Belief {
        /// Null for a memory that is shown in its own words.
        pub id: Option<i64>,
        pub sort: Sort,
        pub statement: String,
        pub subject: Option<String>,
        pub predicate: Option<String>,
        pub object: Option<String>,
        pub project: Option<String>,
        /// Whom the subject "user" stands for, where several people write.
        pub user: Option<String>,
        pub state: BeliefState,
        /// Set if it is past only because this memory possibly replaces its evidence.
        pub possibly_outdated_by: Option<MemoryId>,
        /// From 0 to 1. It grows with each memory that says so.
        pub confidence: f64,
        #[schemars(with = "Time")]
        pub valid_from: Timestamp,
        #[schemars(with = "Option<Time>")]
        pub valid_until: Option<Timestamp>,
        /// How many memories say so.
        pub evidence_count: usize,
        /// The latest memories that say so.
        pub supporting: Vec<Evidence>,
        /// The latest memories that say otherwise.
        pub contrary: Vec<Evidence>,
        /// What was believed before and since, oldest first; empty if it never changed.
        pub history: Vec<Revision>,
    }

    pub struct Beliefs {
        /// The one with the newest evidence first.
        pub beliefs: Vec<Belief>,
        pub next_cursor: Option<String>,
    }

    /// A memory that bears on a belief or a reflection.
    pub struct Evidence {
        pub id: MemoryId,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        pub kind: Kind,
        /// A verbatim part of its content.
        pub quote: String,
        /// How it was read.
        pub origin: Origin,
        pub strength: f64,
        pub admission: f64,
        /// Its score in a recall of the query, if it was among the hits.
        pub score: Option<f32>,
    }

    pub struct Revision {
        pub statement: String,
        #[schemars(with = "Time")]
        pub valid_from: Timestamp,
        #[schemars(with = "Option<Time>")]
        pub valid_until: Option<Timestamp>,
        /// The memory that first said so.
        pub memory: MemoryId,
    }

    pub struct Reflection {
        /// Null for a reflection that someone saved, which has `memory` instead.
        pub id: Option<i64>,
        pub memory: Option<MemoryId>,
        pub topic: Option<String>,
        /// Null for a digest, which is only its evidence.
        pub text: Option<String>,
        pub origin: Origin,
        pub project: Option<String>,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        pub dismissed: bool,
        pub evidence: Vec<Evidence>,
    }

    pub struct Reflections {
        /// Newest first.
        pub reflections: Vec<Reflection>,
        pub next_cursor: Option<String>,
    }

    /// What could be said of a memory. None of it is applied.
    #[derive(Default)]
    #[serde(default)]
    pub struct Suggested {
        pub tags: Vec<String>,
        pub people: Vec<String>,
        /// A day like `2026-03-14`, or the first and the last with a slash between.
        pub dates: Vec<String>,
        pub kind: Option<Kind>,
        pub summary: Option<String>,
        pub origin: Origin,
    }
}
