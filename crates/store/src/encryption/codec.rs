//! All free text enters and leaves the database through the codec.
//!
//! Text is either sealed, to be read back, or reduced to a look-up key, to be compared. SQLite
//! encrypts whole pages, so there both are plain. On PostgreSQL with a key, both are encrypted.

use lorekeep_search::text::Term;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::cipher::{Cipher, LookupKey};
use super::key::Key;
use crate::error::{Result, StoreError};

pub(crate) struct Codec(Option<Cipher>);

impl Codec {
    pub(crate) fn new(key: Option<&Key>) -> Self {
        Self(key.map(Cipher::new))
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn seal(&self, plain: impl Into<Vec<u8>>) -> Vec<u8> {
        let plain = plain.into();
        self.0.as_ref().map(|cipher| cipher.seal(&plain)).unwrap_or(plain)
    }

    pub(crate) fn seal_json(&self, value: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.seal(serde_json::to_vec(value).map_err(StoreError::backend)?))
    }

    /// Leaves out the fields that are empty, so their type must have defaults for them.
    pub(crate) fn seal_fields(&self, fields: &impl Serialize) -> Result<Vec<u8>> {
        let mut fields = serde_json::to_value(fields).map_err(StoreError::backend)?;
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

    pub(crate) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>> {
        self.0.as_ref().map_or_else(|| Ok(sealed.to_vec()), |cipher| cipher.open(sealed))
    }

    pub(crate) fn open_text(&self, sealed: &[u8]) -> Result<String> {
        String::from_utf8(self.open(sealed)?).map_err(|_| StoreError::Damaged("a text"))
    }

    pub(crate) fn open_optional_text(&self, sealed: Option<&[u8]>) -> Result<Option<String>> {
        sealed.map(|sealed| self.open_text(sealed)).transpose()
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
        self.stored_key(key)
    }

    pub(crate) fn stored_key(&self, plain: LookupKey) -> LookupKey {
        self.0.as_ref().map_or(plain, |cipher| cipher.encrypt_key(plain))
    }

    pub(crate) fn plain_key(&self, stored: LookupKey) -> LookupKey {
        self.0.as_ref().map_or(stored, |cipher| cipher.decrypt_key(stored))
    }

    pub(crate) fn term_key(&self, term: Term) -> i64 {
        self.0.as_ref().map_or(term.0, |cipher| cipher.terms.encrypt(term.0)).cast_signed()
    }

    /// `format` is that of the store which holds the key.
    pub(crate) fn plain_term(&self, term_key: i64, format: i64) -> Term {
        let stored = term_key.cast_unsigned();
        Term(self.0.as_ref().map_or(stored, |cipher| cipher.terms.decrypt(stored, format)))
    }
}
