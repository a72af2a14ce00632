//! Which project a call is about (`target`, found by `resolve` and `folders`), where in it the caller is
//! (`location`), and its `names`.

mod folders;
mod location;
mod names;
mod resolve;
mod target;

pub(crate) use folders::{callers_project, is_callers_project, refused_name_note};
pub(crate) use location::{Location, NamedPath};
pub(crate) use names::{
    check_free, check_usable, name_taken_warning, project_reached_by, rejoin_names,
};
pub(crate) use target::{
    Target, key_of, near_name_hint, no_such_project, trashed_project, visible_projects,
};
