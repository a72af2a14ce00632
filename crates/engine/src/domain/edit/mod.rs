//! Every write of a memory goes through an `Edit`, which the `editor` begins.

mod audience;
mod editor;
mod mirror;
mod repeat;
mod save;
mod settle;
mod ties;
mod undo;

pub(crate) use editor::{Edit, Editor, KINDS_READ};
pub(crate) use mirror::{MIRROR_DEVICE, MirrorEdit};
pub(crate) use save::{Destination, Prepared, common_project, fitting_scope};
pub(crate) use undo::superseded_in;
