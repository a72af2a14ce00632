//! Each page asks the engine as the REST API would, and hands the reply to its template.

pub(super) mod activity;
pub(super) mod editor;
pub(super) mod graph;
pub(super) mod maintenance;
pub(super) mod memories;
pub(super) mod memory;
pub(super) mod overview;
pub(super) mod projects;
pub(super) mod review;
pub(super) mod settings;
