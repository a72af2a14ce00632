//! Row ids, each with a type of its own.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectKey(pub(crate) i64);

impl ProjectKey {
    pub const GLOBAL: Self = Self(0);
}

/// The projects that a query covers. `None` means every project.
pub(crate) type Projects<'a> = Option<&'a [ProjectKey]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityKey(pub i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelKey(pub(crate) i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(pub(crate) i64);
