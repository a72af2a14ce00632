//! Saving, changing, reading and removing memories.

mod bulk;
mod edit;
mod inspect;
mod remember;
mod remove;
mod revise;

pub(crate) use edit::{Edit, Models};
pub(crate) use remember::{Destination, Prepared};
