//! Everything about finding text that needs no I/O: analysis, chunking, query syntax and ranking;
//! and the rules that read, mask and age memories.

mod admission;
mod aging;
mod analyser;
mod bm25;
mod chunker;
mod credentials;
mod dates;
mod excerpt;
mod mentions;
mod query;
mod rank;
mod script;
mod sentences;
mod settling;
mod spelling;
mod statements;
mod stop_words;
mod suggestions;
mod terms;
mod topics;
mod vector;
mod words;

pub use admission::admission;
pub use aging::Usage;
pub use bm25::{Corpus, Place, Posting, WeightedTerm, best_by_keyword, weigh};
pub use chunker::{Chunk, chunks, embedding_input};
pub use credentials::mask_credentials;
pub use dates::{MONTHS, Period, Reach, periods};
pub use excerpt::{focus, window};
pub use mentions::{Name, file_names, identifiers};
pub use query::{Phrase, Query};
pub use rank::{
    CROSS_ENCODER, Calibration, Candidate, Meaning, Measured, Question, Ranked, SIGNALS, WINDOW,
    blend_in, bring_up, put_current_first, put_successors_first, rank, rank_by_vector, relation,
};
pub use sentences::sentence_with;
pub use settling::restates;
pub use spelling::{Guess, plausible, suspects};
pub use statements::{Bond, Held, Said, Telling, claims, identity, timeline, topic, topics_asked};
pub use suggestions::{suggest, tag_candidates};
pub use terms::{Term, TermCounts};
pub use topics::{Digest, digests, names};
pub use vector::{Quantized, TokenSigns};

/// The row of a memory in its store, which is also its place in the order of saving.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryKey(pub i64);

/// The row of a chunk in its store. It is never reused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkKey(pub i64);
