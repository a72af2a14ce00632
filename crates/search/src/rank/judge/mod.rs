//! The judge: whether a later note replaces an earlier one, repeats it, or holds beside it.
//!
//! It is one fitted network, with no lists of words. A [`Comparison`] gathers its inputs from the two
//! notes' `wording` and `meaning`, and from a query if there is one. `eligibility` says which notes
//! it may be asked about.

mod comparison;
mod eligibility;
mod meaning;
mod note;
mod wording;

pub use comparison::{Comparison, Judgement, SHAPE, inputs};
pub use eligibility::{can_be_compared, can_replace, is_long};
pub use note::Note;
