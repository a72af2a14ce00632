//! The operations, one service for each subject. A service that has a folder is defined in its
//! `service.rs`, and the other files add to it. The `scheduler` calls services on a timetable, and
//! `llm` works through its jobs.

pub(crate) mod access;
pub(crate) mod audit;
pub(crate) mod backups;
pub(crate) mod conflicts;
pub(crate) mod graph;
pub(crate) mod inbox;
pub(crate) mod insights;
pub(crate) mod llm;
pub(crate) mod maintenance;
pub(crate) mod memories;
pub(crate) mod projects;
pub(crate) mod recall;
pub(crate) mod reports;
pub(crate) mod scheduler;
pub(crate) mod sessions;
pub(crate) mod status;
pub(crate) mod transfer;
