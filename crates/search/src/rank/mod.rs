//! Ranks the candidates of a recall, with no I/O. Start at [`rank`], in `score.rs`.
//!
//! 1. A [`Question`] holds what is known of the query, and measures each [`Candidate`] against it.
//! 2. [`rank`] sums the values of the `signals` by their `weights`, and `confidence` marks weak hits.
//! 3. `ranked` and `updates` move hits for other reasons, such as a later note that the
//!    [`judge`] takes to replace an earlier one.
//!
//! The signals draw on `bm25` for keywords, `vectors` for meaning, `context` for the messages around
//! a chunk, and `comparison` for how it stands among the other candidates.

mod bm25;
mod candidate;
mod comparison;
mod confidence;
mod context;
pub mod judge;
mod question;
mod ranked;
mod score;
mod signals;
#[cfg(test)]
mod tests;
mod updates;
mod vectors;
mod weights;

pub use bm25::{Corpus, Place, Posting, WeightedTerm, best_by_keyword, focus, weigh_terms};
pub use candidate::{Candidate, Measured};
pub use confidence::Confidence;
pub use context::WINDOW;
pub use question::{Meaning, Question, Times};
pub use ranked::{Ranked, add_reranker_scores, promote};
pub use score::{rank, rank_by_vector};
pub use signals::NAMES as SIGNALS;
pub use updates::{put_current_first, put_successors_first};
pub use vectors::{Calibration, FittedModel, Quantized, TokenSigns};
pub use weights::{CROSS_ENCODER, english_weights};
