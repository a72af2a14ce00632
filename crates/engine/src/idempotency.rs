//! Makes a retry of a write return the first result, and change nothing.
//!
//! Each transaction of a call stores its own result as it commits, so a retry after a crash repeats
//! none of them. The whole reply is stored afterwards, since some of it is read after the last.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{CallKey, Reader, Store, Writer};
use lorekeep_types::{Error, Permission, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Engine, Principal};

const RETENTION: SignedDuration = SignedDuration::from_hours(24);
/// The part that is the whole reply. Those after it are of the call's transactions, in order.
const WHOLE: u32 = 0;

/// A call that has an idempotency key.
#[derive(Debug)]
pub(crate) struct KeyedCall {
    key: CallKey,
    request_hash: String,
    transactions: AtomicU32,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    request_hash: String,
    result: T,
}

impl Engine {
    /// Runs `work` as the caller, unless its idempotency key has had a reply to this request.
    pub fn run_once<T: Serialize + DeserializeOwned>(
        &self,
        mut who: Principal,
        operation: &str,
        arguments: Value,
        work: impl FnOnce(Principal, Value) -> Result<T>,
    ) -> Result<T> {
        let may_write = who.may(Permission::Write) || who.may(Permission::Delete);
        let Some(key) = who.labels.idempotency_key.as_ref().filter(|_| may_write) else {
            return work(who, arguments);
        };
        // The pairing token is new after each restart, which is when the bridge retries.
        let caller = if who.is_paired { String::new() } else { hex::encode(who.identity.0) };
        let mut request = json!([operation, who.labels.project, who.labels.user, arguments]);
        request.sort_all_objects();
        let call = Arc::new(KeyedCall {
            key: CallKey::new(&caller, key),
            request_hash: hex::encode(Sha256::digest(request.to_string())),
            transactions: AtomicU32::new(0),
        });
        drop(request);
        let stored = self.store.read(|reader| {
            // A call that was cut short has used its key too.
            call.stored::<Value>(reader, WHOLE + 1)?;
            call.stored(reader, WHOLE)
        })?;
        if let Some(reply) = stored {
            return Ok(reply);
        }
        who.call = Some(Arc::clone(&call));
        let reply = work(who, arguments)?;
        let now = self.clock.now();
        if let Err(error) = self.store.write(|writer| call.store(writer, WHOLE, &reply, now)) {
            tracing::warn!(%error, "could not store a reply; a retry will put it together again");
        }
        Ok(reply)
    }
}

impl KeyedCall {
    /// Does the call's next transaction, or returns what that returned before.
    pub(crate) fn next_transaction<T: Serialize + DeserializeOwned>(
        &self,
        writer: &Writer<'_>,
        now: Timestamp,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let part = self.transactions.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(result) = self.stored(writer, part)? {
            return Ok(result);
        }
        let result = work()?;
        self.store(writer, part, &result, now).map(|()| result)
    }

    /// What the next transaction returned, if this is a retry that got so far.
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
        serde_json::from_value(stored.result).map(Some).map_err(|_| {
            Error::conflict(
                "The call with this Idempotency-Key was carried out, but its reply is lost.",
            )
        })
    }

    fn store(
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

/// False if there were none.
pub(crate) fn delete_some_old_replies(store: &Store, now: Timestamp) -> Result<bool> {
    let oldest = now.checked_sub(RETENTION).unwrap_or(Timestamp::MIN);
    let has_any = store.read(|reader| reader.has_replies_before(oldest))?;
    if has_any {
        store.write(|writer| writer.delete_some_replies_before(oldest))?;
    }
    Ok(has_any)
}
