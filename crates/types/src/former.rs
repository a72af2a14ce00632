//! The ids that other products give, which lead to ours without a table.
//!
//! An imported memory's id is a hash of its old one. One of our own can be written in their shapes,
//! with a mark by which it is read back.

use xxhash_rust::xxh3::xxh3_64;

use crate::id::bits_of;
use crate::{MemoryId, spelled_id};

/// In an imported memory's metadata: its old id.
pub const ID: &str = "former_id";
/// In an entity's or an edge's properties: its type or relation as it was written.
pub const SPELLING: &str = "written_as";

const PAMIE: &str = "mem_";
/// The last 16 hex digits of one of ours.
const MARK: &str = "80006c6f72656b70";

/// Its 32 hex digits, if it is a UUID or an id of Pamie's.
pub(crate) fn digits(id: &str) -> Option<String> {
    let digits = id.strip_prefix(PAMIE).unwrap_or(id).replace('-', "").to_ascii_lowercase();
    (digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

fn bits(id: &str) -> u64 {
    let Some(digits) = digits(id) else { return xxh3_64(id.as_bytes()) };
    let ours = digits
        .strip_suffix(MARK)
        .and_then(|own| u64::from_str_radix(&format!("{}{}", &own[..12], &own[13..]), 16).ok());
    ours.unwrap_or_else(|| xxh3_64(digits.as_bytes()))
}

pub fn memory_id(id: &str) -> MemoryId {
    MemoryId::from_random(bits(id))
}

/// One of ours stays as it is.
pub fn session_id(id: &str) -> String {
    if bits_of(id).is_some() { id.to_owned() } else { spelled_id('s', bits(id)) }
}

/// For a memory's or a session's id. One that was not made here stays as it is.
pub fn as_uuid(id: &str) -> String {
    bits_of(id).map_or_else(|| id.to_owned(), uuid_of)
}

/// Of the lowest 60 bits.
pub fn uuid_of(bits: u64) -> String {
    let own = format!("{:015x}", bits & ((1 << 60) - 1));
    format!("{}-{}-7{}-{}-{}", &own[..8], &own[8..12], &own[12..], &MARK[..4], &MARK[4..])
}

pub fn as_pamie_id(id: &MemoryId) -> String {
    digits(&as_uuid(id.as_str()))
        .map_or_else(|| id.to_string(), |digits| format!("{PAMIE}{digits}"))
}
