//! Encryption at rest. `key` is the user's key, `cipher` is what it does to single values, and `codec`
//! applies that cipher, or none, to all free text.

mod cipher;
mod codec;
mod key;

pub(crate) use cipher::LookupKey;
pub(crate) use codec::Codec;
pub use key::Key;
