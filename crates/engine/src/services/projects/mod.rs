//! Manages projects. Merging, deleting and restoring are tasks, and are in `lifecycle`.

mod lifecycle;
mod service;
mod sizes;

pub use service::ProjectService;
pub(crate) use service::describe_project;
