//! Takes a lock, runs the work, and commits. Every write ends in `attempt`.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::budget::Budget;
use super::reader::Reader;
use super::store::Store;
use super::writer::Writer;
use crate::encryption::Codec;
use crate::error::{Result, StoreError};
use crate::model::Lock;
use crate::schema;

const LONG_WAIT: Duration = Duration::from_millis(10);

/// A transaction that has failed.
struct Failure<E> {
    error: E,
    /// It has changed nothing, and is to be run again with the store's lock.
    needs_store_lock: bool,
}

impl<E: From<StoreError>> From<StoreError> for Failure<E> {
    fn from(error: StoreError) -> Self {
        Self { needs_store_lock: matches!(error, StoreError::NeedsStoreLock), error: error.into() }
    }
}

impl Store {
    /// Runs `work` in one transaction, which is on disk when this returns `Ok` and is undone otherwise.
    /// No other write runs meanwhile.
    pub fn write<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.commit(work).inspect(|_| self.checkpoint_if_due())
    }

    /// Works like [`Self::write`], beside the writes that have other locks. If `work` reaches beyond its
    /// lock, it is undone, and run again with the store's.
    pub fn write_with<T, E: From<StoreError>>(
        &self,
        lock: Lock,
        mut work: impl FnMut(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        match self.attempt(lock, &self.codec, |writer| self.with_key_checked(writer, &mut work)) {
            Err(Failure { needs_store_lock: true, .. }) => self.write(work),
            outcome => {
                outcome.map_err(|failure| failure.error).inspect(|_| self.checkpoint_if_due())
            }
        }
    }

    pub(super) fn commit<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.commit_with_codec(&self.codec, |writer| self.with_key_checked(writer, work))
    }

    /// This does not check the store's key, so that `work` can be what sets it.
    pub(crate) fn commit_with_codec<T, E: From<StoreError>>(
        &self,
        codec: &Codec,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.attempt(Lock::Store, codec, work).map_err(|failure| failure.error)
    }

    /// Another server may have changed the key since this one started.
    fn with_key_checked<T, E: From<StoreError>>(
        &self,
        writer: &Writer<'_>,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.is_shared() {
            schema::check_key(writer.sql, self.key.as_ref())?;
        }
        work(writer)
    }

    fn attempt<T, E: From<StoreError>>(
        &self,
        lock: Lock,
        codec: &Codec,
        work: impl FnOnce(&Writer<'_>) -> Result<T, E>,
    ) -> Result<T, Failure<E>> {
        self.waiting_writes.fetch_add(1, Ordering::Relaxed);
        let (asked_at, transaction) = (Instant::now(), self.backend.begin_write(lock));
        self.waiting_writes.fetch_sub(1, Ordering::Relaxed);
        if asked_at.elapsed() > LONG_WAIT {
            *self.last_long_wait.lock() = Some(Instant::now());
        }
        let transaction = transaction?;
        let reader = Reader::new(transaction.as_ref(), codec);
        let held = if self.is_shared() { lock } else { Lock::Store };
        let writer = Writer::new(reader, held, Budget::new(&self.waiting_writes));
        let outcome = work(&writer).and_then(|outcome| Ok(writer.flush().map(|()| outcome)?));
        if writer.needs_store_lock() {
            return Err(StoreError::NeedsStoreLock.into());
        }
        let outcome = outcome.map_err(|error| Failure { error, needs_store_lock: false })?;
        drop(writer);
        let committed = transaction.commit();
        self.commits.fetch_add(1, Ordering::Release);
        match committed {
            Err(StoreError::Busy) if held.is_for_bookkeeping() => {
                Err(StoreError::NeedsStoreLock.into())
            }
            committed => Ok(committed.map(|()| outcome)?),
        }
    }

    /// A failure is only logged, since the write before it is already committed.
    pub(super) fn checkpoint_if_due(&self) {
        if let Err(error) = self.backend.checkpoint_if_due() {
            tracing::warn!(%error, "could not fold the database's log into it");
        }
    }
}
