//! The ids that other products give, which lead to ours without a table.
//!
//! An imported memory's id is a hash of its old one. One of our own can be written in their shapes,
//! with a mark by which it is read back.

use super::bits::{MARK, PAMIE, bits_of, foreign_bits, foreign_digits, spelled_id};
use super::memory_id::MemoryId;

/// An imported memory's metadata has its old id under this key.
pub const ID: &str = "former_id";
/// An entity's or an edge's properties have its type or relation, as it was written, under this key.
pub const SPELLING: &str = "written_as";

pub fn memory_id(id: &str) -> MemoryId {
    MemoryId::from_random(foreign_bits(id))
}

/// An id that was made here stays as it is.
pub fn session_id(id: &str) -> String {
    if bits_of(id).is_some() { id.to_owned() } else { spelled_id('s', foreign_bits(id)) }
}

/// Takes a memory's or a session's id. One that was not made here stays as it is.
pub fn as_uuid(id: &str) -> String {
    bits_of(id).map_or_else(|| id.to_owned(), uuid_of)
}

/// Only the lowest 60 bits are used.
pub fn uuid_of(bits: u64) -> String {
    let own = format!("{:015x}", bits & ((1 << 60) - 1));
    format!("{}-{}-7{}-{}-{}", &own[..8], &own[8..12], &own[12..], &MARK[..4], &MARK[4..])
}

pub fn as_pamie_id(id: &MemoryId) -> String {
    foreign_digits(&as_uuid(id.as_str()))
        .map_or_else(|| id.to_string(), |digits| format!("{PAMIE}{digits}"))
}
