//! What the reader of a file tells the server about a memory, besides its fields. No export holds it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hints {
    /// With this, a record that has changed since its last import becomes a new version.
    pub origin: Option<Origin>,
    /// These are added once the record is recognised, since its id was made without them.
    pub keywords: Vec<String>,
    /// Its file says so. It becomes private to whoever imports it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

/// How a record is recognised after its text has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Its file states its id.
    OwnId,
    /// This is a hash of the file, and of the record's place in it.
    Place(u64),
}

impl Hints {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
