//! Everything about finding text that needs no I/O. Imports point down this list:
//!
//! - [`rank`] orders the candidates of a recall, and has the judge of what replaces what;
//! - [`facts`] reads what memories say;
//! - [`text`] turns text into terms, chunks, dates and queries;
//! - [`language`] has the lists of words, [`keys`] the ids of a store's rows, and [`network`] runs
//!   the small classifiers that are fitted.
//!
//! [`aging`] stands alone.

pub mod aging;
pub mod facts;
pub mod keys;
pub mod language;
pub mod network;
pub mod rank;
pub mod text;
