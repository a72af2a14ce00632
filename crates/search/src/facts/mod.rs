//! Reads what memories say, with no embedder and no LLM.
//!
//! - `claims` reads statements from the `pieces` of a sentence, `topics` gives the keys by which they
//!   are looked up, and `timeline` works out which of them still hold.
//! - `suggestions` proposes a memory's people, dates, kind and summary.
//! - `groups` gathers memories by what they name, and `duplicates` finds copies.
//! - `precision` decides which claims and groups are good enough to show.
//! - `instructions` finds what a prompt says that should last.
//! - `usefulness` rates a memory for briefings, and `stems` compares texts by their words.

mod claims;
mod duplicates;
mod groups;
pub mod instructions;
mod pieces;
mod precision;
mod stems;
mod suggestions;
mod timeline;
mod topics;
mod usefulness;

pub use claims::claims;
pub use duplicates::is_duplicate;
pub use groups::{TopicGroup, mentioned_names, topic_groups};
pub use precision::{is_coherent, is_precise};
pub use stems::{ContentStems, sentence_with};
pub use suggestions::{suggest, tag_candidates};
pub use timeline::{Assertion, HeldClaim, Verdict, timeline};
pub use topics::{identity, topic, topics_asked};
pub use usefulness::rate_usefulness;
