//! The one door through which free text enters and leaves the database.
//!
//! Text is either sealed, to be read back, or reduced to a look-up key, to be compared. SQLite
//! encrypts whole pages, so here both are plain; a database that cannot needs only another codec.

use lorekeep_search::Term;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Result, StoreError};

pub(crate) struct Codec;

pub(crate) type LookupKey = [u8; 16];

impl Codec {
    pub(crate) fn seal(&self, plain: impl Into<Vec<u8>>) -> Vec<u8> {
        plain.into()
    }

    pub(crate) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>> {
        Ok(sealed.to_vec())
    }

    pub(crate) fn open_text(&self, sealed: &[u8]) -> Result<String> {
        String::from_utf8(self.open(sealed)?).map_err(|_| StoreError::Damaged("a text"))
    }

    pub(crate) fn seal_json(&self, value: &impl Serialize) -> Result<Vec<u8>> {
        let json =
            serde_json::to_vec(value).map_err(|error| StoreError::Backend(error.to_string()))?;
        Ok(self.seal(json))
    }

    /// Leaves out the fields of an object that are empty, so `T` must have defaults for them.
    pub(crate) fn seal_fields<T: Serialize>(&self, fields: &T) -> Result<Vec<u8>> {
        let mut fields =
            serde_json::to_value(fields).map_err(|error| StoreError::Backend(error.to_string()))?;
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, value| match value {
                Value::Null => false,
                Value::String(text) => !text.is_empty(),
                Value::Array(items) => !items.is_empty(),
                Value::Object(object) => !object.is_empty(),
                _ => true,
            });
        }
        self.seal_json(&fields)
    }

    pub(crate) fn open_json<T: DeserializeOwned>(&self, sealed: &[u8]) -> Result<T> {
        serde_json::from_slice(&self.open(sealed)?).map_err(|_| StoreError::Damaged("a record"))
    }

    /// The first part says what kind of key it is, so that kinds never collide.
    pub(crate) fn key(&self, parts: &[&str]) -> LookupKey {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        let mut key = LookupKey::default();
        key.copy_from_slice(&hash.finalize()[..size_of::<LookupKey>()]);
        key
    }

    pub(crate) fn term_key(&self, term: Term) -> i64 {
        term.0.cast_signed()
    }
}
