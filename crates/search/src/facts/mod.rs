//! Reads what memories say, by rules and with no model.
//!
//! - `claims` reads statements from the `pieces` of a sentence, `topics` gives the keys by which they
//!   are looked up, and `timeline` works out which of them still hold.
//! - `suggestions` proposes a memory's people, dates, kind and summary.
//! - `groups` gathers memories by what they name, and `duplicates` finds copies.
//! - `usefulness` rates a memory for briefings, and `stems` compares texts by their words.

mod claims;
mod duplicates;
mod groups;
mod pieces;
mod stems;
mod suggestions;
mod timeline;
mod topics;
mod usefulness;

pub use claims::claims;
pub use duplicates::is_duplicate;
pub use groups::{TopicGroup, mentioned_names, topic_groups};
pub use stems::{ContentStems, sentence_with};
pub use suggestions::{suggest, tag_candidates};
pub use timeline::{Assertion, HeldClaim, Verdict, timeline};
pub use topics::{identity, topic, topics_asked};
pub use usefulness::rate_usefulness;
