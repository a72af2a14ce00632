//! What clients report, and a person reads back: `session_logs`, `findings` and `linked_folders`.

mod findings;
mod linked_folders;
mod service;
mod session_logs;

pub(crate) use findings::open_findings;
pub use service::ReportService;
