//! The encryption key, and the keys that are derived from it.

use std::fmt;
use std::str::FromStr;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use crate::error::{Result, StoreError};

#[derive(Clone, PartialEq, Eq)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(StoreError::backend)?;
        Ok(Self(bytes))
    }

    pub(crate) fn from_secret(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    /// Writes the key as 64 hex digits.
    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }

    /// Identifies the key without giving any of it away.
    pub(crate) fn fingerprint(&self) -> String {
        hex::encode(self.derive("fingerprint"))
    }

    pub(super) fn derive(&self, purpose: &str) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.chain_update(purpose).finalize().into_bytes().into()
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(digits: &str) -> Result<Self, String> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits.trim(), &mut bytes)
            .map_err(|_| "must be 64 hex digits. `lorekeep key generate` makes one")?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(…)")
    }
}
