//! Requests on near-duplicates and likely contradictions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::arguments::Request;
use crate::arguments::rules::{if_missing, row_id};
use crate::choice::choice;

choice! {
    #[derive(Default)]
    ConflictState { #[default] Open = "open", Resolved = "resolved" }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListConflicts {
    /// Default: the current project.
    pub project: Option<String>,
    /// Default: open.
    #[serde(default)]
    pub state: ConflictState,
    #[serde(flatten)]
    pub paging: Paging,
}

choice! {
    /// Which side of a conflict holds.
    Keep { Later = "later", Earlier = "earlier", Both = "both" }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ResolveConflict {
    /// The conflict's id.
    #[schemars(transform = row_id)]
    pub conflict: i64,
    /// The side that holds, which then supersedes the other; or both.
    #[schemars(transform = if_missing("Pass later, earlier or both."))]
    pub keep: Keep,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ReopenConflict {
    /// The conflict's id.
    #[schemars(transform = row_id)]
    pub conflict: i64,
}

impl Request for ListConflicts {}
impl Request for ReopenConflict {}
impl Request for ResolveConflict {}
