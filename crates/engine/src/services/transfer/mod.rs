//! Exports and imports. `reimport` recognises records that were imported under other ids, and `update` those
//! whose file has changed.

mod import;
mod queue;
mod reimport;
mod service;
mod update;

pub use service::TransferService;
