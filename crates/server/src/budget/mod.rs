//! Fits replies to a number of tokens, as measured on the text that an agent would get.

mod briefing;
mod checks;
mod explored;
mod fit;
mod insights;
mod recalled;
mod shown;

pub(crate) use checks::add_ties;
pub use checks::{CheckTie, Shown, ShowsMemories, checked};
pub use fit::{Fit, fitted};
pub use shown::{log, memories_in, report_of, tokens_in};
