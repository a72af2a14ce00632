//! Which project a call is about (`target`), where in it the caller is (`location`), and its `names`.

mod location;
mod names;
mod target;

pub(crate) use location::{Location, NamedPath};
pub(crate) use names::{
    check_free, check_usable, name_taken_warning, project_reached_by, rejoin_names,
};
pub(crate) use target::{
    Target, key_of, near_name_hint, no_such_project, trashed_project, visible_projects,
};
