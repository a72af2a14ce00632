//! The public name of a memory, which stays the same across its versions.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, former, quoted};

const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
#[serde(try_from = "String")]
pub struct MemoryId(String);

impl MemoryId {
    pub fn from_random(bits: u64) -> Self {
        Self(spelled_id('m', bits))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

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

impl FromStr for MemoryId {
    type Err = Error;

    /// Also takes the `[id]` form in which replies show it, and the ids of other products.
    fn from_str(text: &str) -> Result<Self, Error> {
        let id = text.trim().trim_start_matches('[').trim_end_matches(']');
        if (8..=26).contains(&id.len())
            && id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        {
            return Ok(Self(id.to_owned()));
        }
        if former::digits(id).is_some() {
            return Ok(former::memory_id(id));
        }
        Err(Error::invalid(format!(
            "{} is not a memory id. An id is 8 to 26 letters, digits or _; copy it from the \
             [brackets] in a recall result.",
            quoted(text)
        )))
    }
}

impl TryFrom<String> for MemoryId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl fmt::Display for MemoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
