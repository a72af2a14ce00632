//! The public name of a memory, which stays the same across its versions.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bits::{foreign_bits, foreign_digits, spelled_id};
use crate::{Error, quoted};

#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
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
        if foreign_digits(id).is_some() {
            return Ok(Self::from_random(foreign_bits(id)));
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
