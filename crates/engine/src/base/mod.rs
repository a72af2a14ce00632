//! What every operation stands on: the caller (`principal`, `permissions`), the write path (`commit`,
//! `idempotency`, `indexer`, `masking`), and threads (`background`, `active_calls`, `signal`, `wakeups`,
//! `lease`).

mod active_calls;
mod background;
mod clock;
mod commit;
pub(crate) mod idempotency;
mod indexer;
pub(crate) mod lease;
mod masking;
mod permissions;
mod principal;
mod secret;
mod signal;
mod wakeups;

pub(crate) use active_calls::ActiveCalls;
pub(crate) use background::{Background, spawn_thread};
pub(crate) use clock::after;
pub use clock::{Clock, SystemClock};
pub use commit::audit_local_command;
pub(crate) use commit::{Database, SCRUB_DELAY, schedule_scrub};
pub(crate) use indexer::{ANALYSED_BYTES, Indexer};
pub(crate) use masking::Masker;
pub(crate) use principal::{CONFIGURED_TOKEN, PASSWORD, PROXY};
pub use principal::{PAIRING_TOKEN, Principal};
pub use secret::{Secret, SecretHash, random_bits};
pub(crate) use signal::{Signal, backoff};
pub(crate) use wakeups::{Wakeups, Watcher};
