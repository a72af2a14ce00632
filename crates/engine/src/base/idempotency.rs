//! Makes a retry of a write return the first result, and change nothing.
//!
//! Each transaction of a call stores its own result as it commits, so a retry after a crash repeats
//! none of them. The whole reply is stored afterwards, since some of it is read after the last.

use std::sync::atomic::{AtomicU32, Ordering};

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{IdempotencyKey, Lock, Reader, Store, Writer};
use lorekeep_types::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest, Sha256};

const RETENTION: SignedDuration = SignedDuration::from_hours(24);
/// Part 0 is the whole reply. Parts 1 and up are the results of the call's transactions.
pub(super) const WHOLE: u32 = 0;

/// A call that has an idempotency key.
#[derive(Debug)]
pub(crate) struct KeyedCall {
    key: IdempotencyKey,
    request_hash: String,
    transactions: AtomicU32,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    request_hash: String,
    result: T,
}

/// Writes each object's keys in order, without copying a request that may be large.
struct Sorted<'a>(&'a Value);

impl Serialize for Sorted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(name, value)| (name, Sorted(value)));
                serializer.collect_map(fields.sorted_unstable_by_key(|(name, _)| *name))
            }
            other => other.serialize(serializer),
        }
    }
}

impl KeyedCall {
    pub(super) fn new(key: IdempotencyKey, target: &Value, arguments: &Value) -> Self {
        let request = serde_json::to_vec(&[Sorted(target), Sorted(arguments)]);
        let request_hash =
            hex::encode(Sha256::digest(request.expect("a JSON value can be written")));
        Self { key, request_hash, transactions: AtomicU32::new(0) }
    }

    /// Fails if the key has been used for another request, even by a call that was cut short.
    pub(super) fn stored_reply<T: DeserializeOwned>(
        &self,
        reader: &Reader<'_>,
    ) -> Result<Option<T>> {
        self.stored::<Value>(reader, WHOLE + 1)?;
        self.stored(reader, WHOLE)
    }

    /// Returns the number of the call's next transaction.
    pub(crate) fn next_part(&self) -> u32 {
        self.transactions.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Does the work of this transaction, or returns its stored result if this is a retry.
    pub(crate) fn run_part<T: Serialize + DeserializeOwned>(
        &self,
        writer: &Writer<'_>,
        part: u32,
        now: Timestamp,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(result) = self.stored(writer, part)? {
            return Ok(result);
        }
        let result = work()?;
        self.store(writer, part, &result, now).map(|()| result)
    }

    /// Returns the stored result of the next transaction, if an earlier try got that far.
    pub(crate) fn replay<T: DeserializeOwned>(&self, store: &Store) -> Result<Option<T>> {
        let part = self.transactions.load(Ordering::Relaxed) + 1;
        let result = store.read(|reader| self.stored(reader, part))?;
        self.transactions.fetch_add(result.is_some().into(), Ordering::Relaxed);
        Ok(result)
    }

    fn stored<T: DeserializeOwned>(&self, reader: &Reader<'_>, part: u32) -> Result<Option<T>> {
        let Some(stored) = reader.reply::<Stored<Value>>(&self.key, part)? else { return Ok(None) };
        if stored.request_hash != self.request_hash {
            return Err(Error::conflict(
                "This Idempotency-Key was used for another request, so nothing was changed. Send a new key with each call, and the same one only with its retries.",
            ));
        }
        let lost = "The call with this Idempotency-Key was carried out, but its reply is lost.";
        serde_json::from_value(stored.result).map(Some).map_err(|_| Error::conflict(lost))
    }

    pub(super) fn store(
        &self,
        writer: &Writer<'_>,
        part: u32,
        result: &impl Serialize,
        now: Timestamp,
    ) -> Result<()> {
        let stored = Stored { request_hash: self.request_hash.clone(), result };
        Ok(writer.add_reply(&self.key, part, &stored, now)?)
    }
}

/// Returns whether there were any.
pub(crate) fn delete_some_old_replies(store: &Store, now: Timestamp) -> Result<bool> {
    let oldest = now.checked_sub(RETENTION).unwrap_or(Timestamp::MIN);
    let has_any = store.read(|reader| reader.has_replies_before(oldest))?;
    if has_any {
        store.write_with(Lock::Rows, |writer| writer.delete_some_replies_before(oldest))?;
    }
    Ok(has_any)
}
