//! What calls with an idempotency key returned, kept for their retries.
//!
//! A reply may quote a memory that is later purged, or hold a new token. So it is encrypted under
//! the caller's idempotency key, which is not stored: only a retry can read it.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::encryption::{Codec, Key, LookupKey};
use crate::error::Result;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

const DELETE_BATCH: usize = 100;

/// One caller's idempotency key.
#[derive(Debug, Clone, PartialEq)]
pub struct IdempotencyKey(Key);

impl IdempotencyKey {
    pub fn new(caller: &str, idempotency_key: &str) -> Self {
        Self(Key::from_secret(&format!("{}:{caller}{idempotency_key}", caller.len())))
    }

    fn codec(&self) -> Codec {
        Codec::new(Some(&self.0))
    }
}

impl Reader<'_> {
    pub fn reply<T: DeserializeOwned>(
        &self,
        call: &IdempotencyKey,
        part: u32,
    ) -> Result<Option<T>> {
        let sql = "SELECT reply FROM replies WHERE call_key = ?1 AND part = ?2";
        self.sql.optional(sql, params![&self.call_key(call), part], |row| {
            call.codec().open_json(&self.codec.open(row.get("reply")?)?)
        })
    }

    pub fn has_replies_before(&self, time: Timestamp) -> Result<bool> {
        self.sql.exists("SELECT 1 FROM replies WHERE created_at < ?1", params![time])
    }

    fn call_key(&self, call: &IdempotencyKey) -> LookupKey {
        self.codec.key(&["call", &call.0.fingerprint()])
    }
}

impl Writer<'_> {
    /// If the part has a reply already, that one stands.
    pub fn add_reply(
        &self,
        call: &IdempotencyKey,
        part: u32,
        reply: &impl Serialize,
        now: Timestamp,
    ) -> Result<()> {
        let sealed = self.codec.seal(call.codec().seal_json(reply)?);
        let sql = "INSERT INTO replies (call_key, part, created_at, reply) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![&self.call_key(call), part, now, &sealed])
    }

    /// Deletes only one batch, so that it is quick.
    pub fn delete_some_replies_before(&self, time: Timestamp) -> Result<()> {
        let sql = "DELETE FROM replies WHERE (call_key, part) IN (
                SELECT call_key, part FROM replies WHERE created_at < ?1 ORDER BY created_at LIMIT ?2)";
        self.sql.execute(sql, params![time, DELETE_BATCH])
    }
}
