//! Claims on background work are short, so that another server soon takes over from one that has
//! died, and are renewed for as long as the work goes on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_store::{Lock, StoreError, Writer};
use lorekeep_types::Result;

use super::clock::after;
use super::commit::Database;

const LEASE: Duration = Duration::from_secs(15);
const RENEWAL: Duration = Duration::from_secs(4);

pub(crate) fn end(now: Timestamp) -> Timestamp {
    after(now, LEASE)
}

/// Runs `work`, and meanwhile calls `renew` with each new end of the lease.
pub(crate) fn with_renewal<T>(
    db: &Database,
    renew: impl Fn(&Writer<'_>, Timestamp) -> Result<(), StoreError> + Send,
    work: impl FnOnce() -> T,
) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                if let Err(error) =
                    db.store.write_with(Lock::Jobs, |writer| renew(writer, end(db.now())))
                {
                    tracing::warn!(%error, "could not renew a claim");
                }
            }
        });
        work()
    })
}
