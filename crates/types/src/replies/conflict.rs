//! Replies about memories that are alike.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::choice::choice;
use crate::requests::Keep;
use crate::{Hit, MemoryId};

choice! {
    /// How two similar memories relate. With `related`, one may replace the other, but that is too
    /// uncertain to open a conflict.
    Relation { Contradiction = "contradiction", Duplicate = "duplicate", Related = "related" }
}

replies! {
    /// Another memory that is close to the one in hand.
    pub struct Similar {
        pub id: MemoryId,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        pub excerpt: String,
        pub similarity: f32,
        pub relation: Relation,
        /// It was said after the memory in hand, which therefore cannot replace it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub later: bool,
    }

    pub struct Conflict {
        pub id: i64,
        pub relation: Relation,
        pub similarity: f32,
        pub earlier: Hit,
        pub later: Hit,
        #[schemars(with = "Time")]
        pub created_at: Timestamp,
        /// Set once it is resolved.
        pub kept: Option<Keep>,
        /// What else resolving it has done, as sentences.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notes: Vec<String>,
    }

    pub struct Conflicts {
        /// Newest first.
        pub conflicts: Vec<Conflict>,
        pub next_cursor: Option<String>,
    }
}
