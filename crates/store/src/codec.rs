//! The one door through which free text enters and leaves the database.
//!
//! Text is either sealed, to be read back, or reduced to a look-up key, to be compared. SQLite
//! encrypts whole pages, so there both are plain. On PostgreSQL with a key, both are enciphered.

use lorekeep_search::Term;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::cipher::Cipher;
use crate::sql::OwnedValue;
use crate::{Result, StoreError};

pub(crate) struct Codec(pub(crate) Option<Cipher>);

pub(crate) type LookupKey = [u8; 16];

impl Codec {
    pub(crate) fn seal(&self, plain: impl Into<Vec<u8>>) -> Vec<u8> {
        let plain = plain.into();
        self.0.as_ref().map(|cipher| cipher.seal(&plain)).unwrap_or(plain)
    }

    pub(crate) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>> {
        self.0.as_ref().map_or_else(|| Ok(sealed.to_vec()), |cipher| cipher.open(sealed))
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
        self.stored_key(key)
    }

    pub(crate) fn stored_key(&self, plain: LookupKey) -> LookupKey {
        self.0.as_ref().map_or(plain, |cipher| cipher.hide_key(plain))
    }

    pub(crate) fn plain_key(&self, stored: LookupKey) -> LookupKey {
        self.0.as_ref().map_or(stored, |cipher| cipher.show_key(stored))
    }

    pub(crate) fn term_key(&self, term: Term) -> i64 {
        self.0.as_ref().map_or(term.0, |cipher| cipher.hide_term(term.0)).cast_signed()
    }

    /// Turns a stored value of any column into what it would be with no encryption.
    pub(crate) fn decode(&self, column: &str, value: &mut OwnedValue) -> Result<()> {
        let Some(cipher) = &self.0 else { return Ok(()) };
        match (Column::of(column), value) {
            (Column::Key, OwnedValue::Int(term)) => {
                *term = cipher.show_term(term.cast_unsigned()).cast_signed()
            }
            (Column::Key, OwnedValue::Blob(key)) => *key = cipher.show_key(as_key(key)?).into(),
            (Column::Other, OwnedValue::Blob(bytes)) => *bytes = cipher.open(bytes)?,
            _ => {}
        }
        Ok(())
    }

    /// Undoes [`Self::decode`].
    pub(crate) fn encode(&self, column: &str, value: &mut OwnedValue) -> Result<()> {
        let Some(cipher) = &self.0 else { return Ok(()) };
        match (Column::of(column), value) {
            (Column::Key, OwnedValue::Int(term)) => {
                *term = cipher.hide_term(term.cast_unsigned()).cast_signed()
            }
            (Column::Key, OwnedValue::Blob(key)) => *key = cipher.hide_key(as_key(key)?).into(),
            (Column::Other, OwnedValue::Blob(bytes)) => *bytes = cipher.seal(bytes),
            _ => {}
        }
        Ok(())
    }
}

fn as_key(bytes: &[u8]) -> Result<LookupKey> {
    bytes.try_into().map_err(|_| StoreError::Damaged("a key"))
}

/// What a column holds is told by its name, so that a copy needs no list of them.
enum Column {
    Key,
    /// Of something too random to guess, and so stored as it is.
    Hash,
    Other,
}

impl Column {
    fn of(name: &str) -> Self {
        match name.rsplit('_').next() {
            Some("key") => Self::Key,
            Some("hash") => Self::Hash,
            _ => Self::Other,
        }
    }
}
