//! Each page asks the engine as the REST API would, and hands the reply to its template.

pub(crate) mod activity;
pub(crate) mod editor;
pub(crate) mod graph;
pub(crate) mod maintenance;
pub(crate) mod memories;
pub(crate) mod memory;
pub(crate) mod overview;
pub(crate) mod projects;
pub(crate) mod review;
pub(crate) mod sessions;
pub(crate) mod settings;
pub(crate) mod timeline;
