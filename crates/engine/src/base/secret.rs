//! Makes and hashes tokens. A token is 256 random bits, so a fast hash is enough.

use std::fmt;

use lorekeep_types::{Error, Result};
use sha2::{Digest, Sha256};

pub struct Secret(String);

impl Secret {
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(no_randomness)?;
        Ok(Self(format!("lk_{}", hex::encode(bytes))))
    }

    pub fn hash(&self) -> SecretHash {
        SecretHash::of(&self.0)
    }

    pub fn reveal(self) -> String {
        self.0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SecretHash(pub(crate) [u8; 32]);

impl SecretHash {
    /// Gives a name that is safe for a file, and does not give the text away.
    pub fn file_name(&self) -> String {
        hex::encode(&self.0[..16])
    }

    const PREFIX: &str = "sha256:";

    pub fn of(token: &str) -> Self {
        Self(Sha256::digest(token).into())
    }

    /// Reads a setting that holds either a token or, as `Display` writes it, its hash.
    pub fn from_setting(setting: &str) -> Self {
        let mut hash = [0; 32];
        let digits = setting.strip_prefix(Self::PREFIX);
        match digits.map(|digits| hex::decode_to_slice(digits, &mut hash)) {
            Some(Ok(())) => Self(hash),
            _ => Self::of(setting),
        }
    }
}

impl fmt::Display for SecretHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::PREFIX, hex::encode(self.0))
    }
}

pub fn random_bits() -> Result<u64> {
    getrandom::u64().map_err(no_randomness)
}

fn no_randomness(error: getrandom::Error) -> Error {
    Error::internal(format!("The system gave no random numbers: {error}."))
}
