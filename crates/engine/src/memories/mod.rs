//! Saving, changing, reading and removing memories.

mod bulk;
mod edit;
mod inspect;
mod remember;
mod remove;
mod repeat;
mod revise;
mod versions;

pub(crate) use edit::{Edit, Models};
pub(crate) use remember::{Destination, Prepared};
pub(crate) use remove::check_state;
