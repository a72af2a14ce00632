//! Encryption at rest. `key` is the user's key, `cipher` and `terms` are what it does to single values,
//! and `codec` applies them, or nothing, to all free text.

mod cipher;
mod codec;
mod key;
mod terms;

pub(crate) use cipher::LookupKey;
pub(crate) use codec::Codec;
pub use key::Key;
pub(crate) use terms::FIRST_FF1_FORMAT;
