//! The one door through which free text enters and leaves the database.
//!
//! Text is either sealed, to be read back, or reduced to a look-up key, to be compared. SQLite
//! encrypts whole pages, so here both are plain; a database that cannot needs only another codec.

use lorekeep_search::Term;
use lorekeep_types::Object;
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

    pub(crate) fn label_key(&self, label: &Label<'_>) -> LookupKey {
        match *label {
            Label::Tag(tag) => self.key(&["tag", &tag.to_lowercase()]),
            Label::Metadata(name, value) => self.key(&["metadata", name, &comparable(value)]),
        }
    }
}

/// Something that memories can be filtered on by equality.
#[derive(Debug, Clone, Copy)]
pub enum Label<'a> {
    Tag(&'a str),
    Metadata(&'a str, &'a Value),
}

impl<'a> Label<'a> {
    pub fn all(tags: &'a [String], metadata: &'a Object) -> impl Iterator<Item = Self> {
        let metadata = metadata.iter().map(|(name, value)| Self::Metadata(name, value));
        tags.iter().map(|tag| Self::Tag(tag)).chain(metadata)
    }
}

/// Equal for `7` and `"7"`, and for objects whose keys differ only in order.
fn comparable(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
