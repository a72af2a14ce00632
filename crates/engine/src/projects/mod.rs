//! Projects: which one a call is about, where in it the caller is, and managing them.

mod lifecycle;
mod location;
mod manage;
mod names;
mod sizes;
mod target;

pub(crate) use location::{Location, NamedPath};
pub(crate) use manage::describe;
pub(crate) use names::{led_to_by, name_taken_warning, rejoined};
pub(crate) use target::{Target, key_of, near_name_hint, visible_projects};
