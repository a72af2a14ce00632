//! What calls with an idempotency key returned, kept for their retries.
//!
//! A reply may quote a memory that is later purged, or hold a new token. So it is encrypted under
//! the caller's idempotency key, which is not stored: only a retry can read it.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cipher::Cipher;
use crate::codec::{Codec, LookupKey};
use crate::sql::params;
use crate::{Key, Reader, Result, Writer};

const DELETED_AT_ONCE: usize = 100;

/// One caller's idempotency key.
#[derive(Debug, Clone, PartialEq)]
pub struct CallKey(Key);

impl CallKey {
    pub fn new(caller: &str, idempotency_key: &str) -> Self {
        Self(Key::from_secret(&format!("{}:{caller}{idempotency_key}", caller.len())))
    }

    fn codec(&self) -> Codec {
        Codec(Some(Cipher::new(&self.0)))
    }
}

impl Reader<'_> {
    pub fn reply<T: DeserializeOwned>(&self, call: &CallKey, part: u32) -> Result<Option<T>> {
        let sql = "SELECT reply FROM replies WHERE call_key = ?1 AND part = ?2";
        self.sql.optional(sql, params![&self.call_key(call), part], |mut row| {
            call.codec().open_json(&self.codec.open(row.blob()?)?)
        })
    }

    pub fn has_replies_before(&self, time: Timestamp) -> Result<bool> {
        self.sql.exists("SELECT 1 FROM replies WHERE created_at < ?1", params![time])
    }

    fn call_key(&self, call: &CallKey) -> LookupKey {
        self.codec.key(&["call", &call.0.fingerprint()])
    }
}

impl Writer<'_> {
    /// If the part has a reply already, that one stands.
    pub fn add_reply(
        &self,
        call: &CallKey,
        part: u32,
        reply: &impl Serialize,
        now: Timestamp,
    ) -> Result<()> {
        let sealed = self.codec.seal(call.codec().seal_json(reply)?);
        self.sql.execute(
            "INSERT INTO replies (call_key, part, created_at, reply) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING",
            params![&self.call_key(call), part, now, &sealed],
        )
    }

    /// Only so many that it is quick.
    pub fn delete_some_replies_before(&self, time: Timestamp) -> Result<()> {
        self.sql.execute(
            "DELETE FROM replies WHERE (call_key, part) IN (
                SELECT call_key, part FROM replies WHERE created_at < ?1 ORDER BY created_at LIMIT ?2)",
            params![time, DELETED_AT_ONCE],
        )
    }
}
