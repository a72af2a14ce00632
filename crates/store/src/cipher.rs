//! The key, and what it does to values in a database that cannot encrypt its own pages.
//!
//! A look-up key or a term is a hash, which is then put through a keyed permutation. That makes it a
//! keyed hash, and yet one that can be moved to another key without the text that it was made of.

use std::fmt;
use std::str::FromStr;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use aes_gcm::aes::Aes256;
use aes_gcm::aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

use crate::codec::LookupKey;
use crate::{Result, StoreError};

const NONCE_BYTES: usize = 12;
/// Of the Feistel network that permutes 64 bits; as many as NIST's FF1 has.
const ROUNDS: u8 = 10;

#[derive(Clone, PartialEq, Eq)]
pub struct Key([u8; 32]);

impl Key {
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| StoreError::Backend(error.to_string()))?;
        Ok(Self(bytes))
    }

    pub(crate) fn from_secret(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    /// As 64 hex digits.
    pub fn reveal(&self) -> String {
        hex::encode(self.0)
    }

    /// Tells it from other keys, and gives nothing of it away.
    pub(crate) fn fingerprint(&self) -> String {
        hex::encode(self.derive("fingerprint"))
    }

    fn derive(&self, purpose: &str) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.chain_update(purpose).finalize().into_bytes().into()
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(digits: &str) -> Result<Self, String> {
        let mut bytes = [0; 32];
        let rule = "must be 64 hex digits. `lorekeep key generate` makes one";
        hex::decode_to_slice(digits.trim(), &mut bytes)
            .map(|()| Self(bytes))
            .map_err(|_| rule.to_owned())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(…)")
    }
}

pub(crate) struct Cipher {
    values: Aes256Gcm,
    keys: Aes256,
    terms: Aes256,
}

impl Cipher {
    pub(crate) fn new(key: &Key) -> Self {
        Self {
            values: Aes256Gcm::new(&key.derive("values").into()),
            keys: Aes256::new(&key.derive("keys").into()),
            terms: Aes256::new(&key.derive("terms").into()),
        }
    }

    /// A random nonce, then the ciphertext and its tag.
    pub(crate) fn seal(&self, plain: &[u8]) -> Vec<u8> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).expect("the system gives random numbers");
        let sealed = self
            .values
            .encrypt(&nonce.into(), plain)
            .expect("no value is near GCM's limit of 64 GiB");
        [&nonce[..], &sealed].concat()
    }

    pub(crate) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>> {
        let opened = sealed
            .split_first_chunk::<NONCE_BYTES>()
            .and_then(|(nonce, rest)| self.values.decrypt(nonce.into(), rest).ok());
        opened.ok_or(StoreError::Damaged("an encrypted value"))
    }

    pub(crate) fn hide_key(&self, mut key: LookupKey) -> LookupKey {
        self.keys.encrypt_block((&mut key).into());
        key
    }

    pub(crate) fn show_key(&self, mut key: LookupKey) -> LookupKey {
        self.keys.decrypt_block((&mut key).into());
        key
    }

    pub(crate) fn hide_term(&self, term: u64) -> u64 {
        self.permute(term, 0..ROUNDS)
    }

    pub(crate) fn show_term(&self, term: u64) -> u64 {
        self.permute(term, (0..ROUNDS).rev())
    }

    fn permute(&self, term: u64, rounds: impl Iterator<Item = u8>) -> u64 {
        let mixed = rounds.fold(term, |state, round| {
            let mut block = (u128::from(round) << 32 | u128::from(state as u32)).to_le_bytes();
            self.terms.encrypt_block((&mut block).into());
            state.rotate_left(32) ^ u64::from(u128::from_le_bytes(block) as u32)
        });
        mixed.rotate_left(32)
    }
}

#[test]
fn what_is_hidden_comes_back_only_under_its_own_key() {
    let [one, other] = [1, 2].map(|byte| Cipher::new(&Key([byte; 32])));
    for term in [0, 1, u64::MAX, 0x0123_4567_89ab_cdef] {
        assert_eq!(one.show_term(one.hide_term(term)), term);
        assert!(![term, other.hide_term(term)].contains(&one.hide_term(term)));
    }
    assert_eq!(one.show_key(one.hide_key([7; 16])), [7; 16]);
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
    assert_eq!(hex::encode(cipher.hide_key([7; 16])), "3d5e43fa27ef69f1bc4f072daebaaa3b");
    let sealed = hex::decode("586e28967c5eadae34b4b6c7d2c424b9023a83ce659aaef0f39d208d48d36f");
    assert_eq!(cipher.open(&sealed.unwrap()).unwrap(), b"oak");
    for (term, stored) in [
        (0, 0x2cce_a327_1cec_399f),
        (1, 0x69d8_9b84_6a9f_a3a9),
        (u64::MAX, 0x869f_7131_8dee_f2f3),
        (0x0123_4567_89ab_cdef, 0x079e_8810_9983_0560),
    ] {
        assert_eq!((cipher.hide_term(term), cipher.show_term(stored)), (stored, term));
    }
}
