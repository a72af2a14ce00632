//! Finds near matches (`matching`), and decides when to look for them (`comparer`).

mod comparer;
mod matching;

pub(crate) use comparer::Comparer;
pub(crate) use matching::{are_copies, can_conflict, matches, present_similar};
