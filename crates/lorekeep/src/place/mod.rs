//! Where a client works: its `folder`, that folder's project, and what its `control` file allows.

mod control;
mod folder;
mod trust;

pub(crate) use folder::{Place, own_folder, repository_of};
