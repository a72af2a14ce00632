//! Reads text in the same way for memories and for queries.
//!
//! - `words` and `script` cut text into words and stem them; `analyser` makes terms of those.
//! - `chunker` cuts a memory into passages, each with its `term_counts`.
//! - `query` parses a query, and `spelling` corrects its typos.
//! - `dates`, `mentions` and `sentences` find times, names and prose.
//! - `masking` hides credentials, and `excerpt` shortens a passage for display.

mod analyser;
mod chunker;
mod dates;
mod excerpt;
mod foreign;
mod masking;
mod mentions;
mod prompt;
mod query;
mod script;
mod sentences;
mod spelling;
mod term_counts;
mod words;

pub use analyser::Term;
pub(crate) use analyser::{Role, analyse, plain_terms, word_term};
pub use chunker::{Chunk, chunks, cues_of, embedding_input};
pub use dates::{Period, Reach, periods, without_periods};
pub use excerpt::window;
pub use foreign::is_foreign;
pub use masking::mask_credentials;
pub use mentions::{Name, file_names, identifiers};
pub(crate) use prompt::prose;
pub use prompt::{queries_in, without_syntax};
pub use query::{Phrase, Query};
pub(crate) use script::stem;
pub(crate) use sentences::sentences;
pub use spelling::{Correction, Typo, likely_corrections, possible_typos};
pub use term_counts::TermCounts;
pub(crate) use words::{Class, lower_words, proper_names, words};
