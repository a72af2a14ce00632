//! Takes the write lock, runs the work, and commits. Every write ends in `commit_with_codec`.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::budget::Budget;
use super::reader::Reader;
use super::store::Store;
use super::writer::Writer;
use crate::encryption::Codec;
use crate::error::{Result, StoreError};
use crate::schema;

const LONG_WAIT: Duration = Duration::from_millis(10);

impl Store {
    /// Runs `work` in one transaction, which is on disk when this returns `Ok` and is undone otherwise.
    pub fn write<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.commit(work).inspect(|_| self.checkpoint_if_due())
    }

    pub(super) fn commit<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.commit_with_codec(&self.codec, |writer| {
            // Another server may have changed the key since this one started.
            if self.is_shared() {
                schema::check_key(writer.sql, self.key.as_ref())?;
            }
            work(writer)
        })
    }

    /// This does not check the store's key, so that `work` can be what sets it.
    pub(crate) fn commit_with_codec<T, E: From<StoreError>>(
        &self,
        codec: &Codec,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.waiting_writes.fetch_add(1, Ordering::Relaxed);
        let (asked_at, transaction) = (Instant::now(), self.backend.begin_write());
        self.waiting_writes.fetch_sub(1, Ordering::Relaxed);
        if asked_at.elapsed() > LONG_WAIT {
            *self.last_long_wait.lock() = Some(Instant::now());
        }
        let transaction = transaction?;
        let reader = Reader::new(transaction.as_ref(), codec);
        let writer = Writer::new(reader, Budget::new(&self.waiting_writes));
        let outcome = work(&writer)?;
        writer.flush()?;
        let committed = transaction.commit();
        self.commits.fetch_add(1, Ordering::Release);
        Ok(committed.map(|()| outcome)?)
    }

    /// A failure is only logged, since the write before it is already committed.
    pub(super) fn checkpoint_if_due(&self) {
        if let Err(error) = self.backend.checkpoint_if_due() {
            tracing::warn!(%error, "could not fold the database's log into it");
        }
    }
}
