//! Turns an id into its 60 bits, and back.

use xxhash_rust::xxh3::xxh3_64;

const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Spells 60 random bits without the letters that people misread. The leading letter keeps clients
/// and spreadsheets from reading an id as a number.
pub fn spelled_id(letter: char, bits: u64) -> String {
    let symbols = (0..12).map(|i| char::from(ALPHABET[(bits >> (5 * i)) as usize % 32]));
    std::iter::once(letter).chain(symbols).collect()
}

/// Undoes [`spelled_id`].
pub(crate) fn bits_of(id: &str) -> Option<u64> {
    let symbols = id.as_bytes().get(1..).filter(|symbols| symbols.len() == 12)?;
    symbols.iter().rev().try_fold(0, |bits, symbol| {
        Some(bits << 5 | ALPHABET.iter().position(|own| own == symbol)? as u64)
    })
}

pub(super) const PAMIE: &str = "mem_";
/// One of our ids ends in these hex digits when it is written in another product's shape.
pub(super) const MARK: &str = "80006c6f72656b70";

/// Returns the 32 hex digits of a UUID or of an id of Pamie's.
pub(super) fn foreign_digits(id: &str) -> Option<String> {
    let digits = id.strip_prefix(PAMIE).unwrap_or(id).replace('-', "").to_ascii_lowercase();
    (digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

pub(super) fn foreign_bits(id: &str) -> u64 {
    let Some(digits) = foreign_digits(id) else { return xxh3_64(id.as_bytes()) };
    let ours = digits
        .strip_suffix(MARK)
        .and_then(|own| u64::from_str_radix(&format!("{}{}", &own[..12], &own[13..]), 16).ok());
    ours.unwrap_or_else(|| xxh3_64(digits.as_bytes()))
}
