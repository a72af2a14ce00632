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
pub use duplicates::restates;
pub use groups::{Digest, digests, names};
pub use stems::{Telling, sentence_with};
pub use suggestions::{suggest, tag_candidates};
pub use timeline::{Bond, Held, Said, timeline};
pub use topics::{identity, topic, topics_asked};
pub use usefulness::admission;
