//! Requests on the store as a whole.

use schemars::JsonSchema;
use serde::Deserialize;

use super::filters::Facet;
use crate::arguments::Request;
use crate::arguments::rules::{bare, if_missing, unlisted};

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Status {
    /// Give an overview of this one.
    #[schemars(transform = bare)]
    pub project: Option<String>,
    /// Also count by these: kind, tier, date, month, tag, source, author, thread, user, device,
    /// client, token, session.
    #[serde(default)]
    #[schemars(transform = unlisted)]
    pub by: Vec<Facet>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedBackup {
    /// The backup's name.
    #[schemars(transform = if_missing("Pass the backup's name."))]
    pub backup: String,
}

impl Request for Status {}
impl Request for NamedBackup {}
