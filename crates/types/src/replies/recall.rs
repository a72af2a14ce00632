//! The reply to a recall.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::{Audience, Code, CodeCheck, Kind, MemoryId, Object};

replies! {
    #[derive(Default)]
    pub struct Recalled {
        pub hits: Vec<Hit>,
        /// Hits dropped to fit the budget.
        pub omitted: usize,
        /// With `only_good`: the hits that were left out for matching less well.
        #[serde(default)]
        pub weaker: usize,
        /// True when the query was not compared by meaning.
        pub keyword_only: bool,
        /// Things the caller should know, as sentences.
        pub notes: Vec<String>,
    }

    pub struct Hit {
        pub id: MemoryId,
        /// Comparable only within one reply.
        pub score: f32,
        #[schemars(with = "Time")]
        pub at: Timestamp,
        /// When it was last said again or reworded, if it was.
        #[schemars(with = "Option<Time>")]
        pub repeated_at: Option<Timestamp>,
        /// A verbatim part of the content.
        pub excerpt: String,
        /// True when the content goes on beyond the excerpt.
        pub partial: bool,
        /// The byte of the excerpt around which to cut, should it have to shrink.
        #[serde(default, skip_serializing_if = "is_zero")]
        pub focus: usize,
        /// It is still open, and its due date has passed.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub overdue: bool,
        /// It probably does not answer the query.
        pub weak: bool,
        /// How far the match lies above the least that counts as good; 0.2 is a clear one.
        #[serde(default)]
        pub margin: f32,
        /// The memory that replaces it, or possibly does.
        pub outdated_by: Option<MemoryId>,
        /// True if that is certain, since that memory names this one in `supersedes`.
        pub superseded: bool,
        /// The caller's conversation has it already, by the `Lorekeep-Seen` header.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub seen: bool,
        /// Present only for a caller in a git working tree.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub code: Option<Code>,
        /// The entity or edge of the graph that led to it.
        pub via: Option<String>,
        /// With `explain`: what made up the score.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub signals: Vec<SignalShare>,
        pub kind: Kind,
        pub version: u32,
        pub project: Option<String>,
        pub path: Option<String>,
        pub title: Option<String>,
        pub author: Option<String>,
        /// Who saved it, if that was another user than the caller.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub user: Option<String>,
        /// Present if it is private.
        #[serde(default, skip_serializing_if = "Audience::is_shared")]
        pub audience: Audience,
        pub tags: Vec<String>,
        /// The details, less an agent's system prompt and tools, a fact's parts, and a reflection's
        /// evidence.
        pub details: Object,
        pub pinned: bool,
    }

    pub struct SignalShare {
        pub name: String,
        pub value: f32,
        /// What it adds to the score.
        pub points: f32,
    }
}

impl Hit {
    pub fn checked(&self) -> Option<&CodeCheck> {
        self.code.as_ref()?.checked()
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
