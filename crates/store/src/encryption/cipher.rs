//! Encrypts single values, for a database that cannot encrypt its own pages.
//!
//! A look-up key or a term is a hash, which is then put through a keyed permutation. That makes it a
//! keyed hash, and yet one that can be moved to another key without the text that it was made of.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use aes_gcm::aes::Aes256;
use aes_gcm::aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt};

use super::key::Key;
use super::terms::TermCipher;
use crate::error::{Result, StoreError};

/// A hash of some text, by which rows are found.
pub(crate) type LookupKey = [u8; 16];

const NONCE_BYTES: usize = 12;

pub(super) struct Cipher {
    values: Aes256Gcm,
    keys: Aes256,
    pub(super) terms: TermCipher,
}

impl Cipher {
    pub(super) fn new(key: &Key) -> Self {
        Self {
            values: Aes256Gcm::new(&key.derive("values").into()),
            keys: Aes256::new(&key.derive("keys").into()),
            terms: TermCipher::new(key),
        }
    }

    /// Returns a random nonce, then the ciphertext and its tag.
    pub(super) fn seal(&self, plain: &[u8]) -> Vec<u8> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).expect("the system gives random numbers");
        let sealed = self.values.encrypt(&nonce.into(), plain);
        [&nonce[..], &sealed.expect("no value is near GCM's limit of 64 GiB")].concat()
    }

    pub(super) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>> {
        sealed
            .split_first_chunk::<NONCE_BYTES>()
            .and_then(|(nonce, rest)| self.values.decrypt(nonce.into(), rest).ok())
            .ok_or(StoreError::Damaged("an encrypted value"))
    }

    pub(super) fn encrypt_key(&self, mut key: LookupKey) -> LookupKey {
        self.keys.encrypt_block((&mut key).into());
        key
    }

    pub(super) fn decrypt_key(&self, mut key: LookupKey) -> LookupKey {
        self.keys.decrypt_block((&mut key).into());
        key
    }
}

#[test]
fn what_is_encrypted_comes_back_only_under_its_own_key() {
    let [one, other] = [1, 2].map(|byte| Cipher::new(&Key([byte; 32])));
    assert_eq!(one.decrypt_key(one.encrypt_key([7; 16])), [7; 16]);
    let mut sealed = one.seal(b"oak");
    assert!(one.open(&sealed).is_ok_and(|plain| plain == b"oak") && sealed != one.seal(b"oak"));
    assert!(other.open(&sealed).is_err());
    sealed[NONCE_BYTES] ^= 1;
    assert!(one.open(&sealed).is_err());
}

/// Stores hold these values, so they must never change.
#[test]
fn known_answers() {
    let key = Key([1; 32]);
    let cipher = Cipher::new(&key);
    assert!(key.fingerprint().starts_with("d0b2f868470e3a3107a6a95d7ed6f48d"));
    assert_eq!(hex::encode(cipher.encrypt_key([7; 16])), "3d5e43fa27ef69f1bc4f072daebaaa3b");
    let sealed = hex::decode("586e28967c5eadae34b4b6c7d2c424b9023a83ce659aaef0f39d208d48d36f");
    assert_eq!(cipher.open(&sealed.unwrap()).unwrap(), b"oak");
}
