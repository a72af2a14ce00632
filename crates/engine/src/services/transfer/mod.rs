//! Exports and imports. `reimport` recognises records that were imported under other ids.

mod import;
mod reimport;
mod service;

pub use service::TransferService;
