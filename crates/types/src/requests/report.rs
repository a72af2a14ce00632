//! Requests by which a client tells the server what only it can know, and those that read this back.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::paging::Paging;
use crate::arguments::rules::{file_path, if_missing, memory_id, row_id, sentences};
use crate::arguments::{Request, Time, each_item, normalized, number};
use crate::texts::texts;
use crate::{CodeCheck, Error, LinkMode, LogEvent, LoggedMemory, MemoryId, Result, limits};

texts! {
    ReportFolder => warnings;
}

/// A linked folder reports this many warnings, of this many bytes each.
pub const MAX_WARNINGS: usize = 30;
pub const WARNING_BYTES: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
pub struct Report {
    /// What the agent was given. Without this, nothing is added to its log.
    pub event: Option<LogEvent>,
    /// The size of that.
    #[serde(default)]
    #[schemars(range(max = u32::MAX))]
    pub tokens: usize,
    /// The session that the reply started.
    pub session: Option<String>,
    /// The memories in it, in order.
    #[serde(default)]
    pub memories: Vec<LoggedMemory>,
    /// What checks in the caller's working tree have found.
    #[serde(default)]
    pub checks: Vec<ReportedCheck>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
pub struct ReportedCheck {
    #[schemars(transform = memory_id)]
    pub id: MemoryId,
    /// The `at` of the tie that was checked. The check is dropped if the memory was said again since.
    #[schemars(with = "Time")]
    pub at: Timestamp,
    /// As `lorekeep check --json` gives it.
    pub check: CodeCheck,
}

impl Request for Report {
    fn parse(arguments: Value) -> Result<Self> {
        let mut arguments = normalized(arguments, Self::params())?;
        let memories = each_item("memories", arguments.remove("memories"), LoggedMemory::parse)?;
        let checks = each_item("checks", arguments.remove("checks"), ReportedCheck::parse)?;
        let rest = serde_json::from_value(arguments.into());
        Ok(Self { memories, checks, ..rest.map_err(|error| Error::invalid(error.to_string()))? })
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListSessionLogs {
    /// Default: the current project.
    pub project: Option<String>,
    /// Only the log of the session with this id.
    pub session: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ReadSessionLog {
    /// The log's id.
    #[schemars(transform = row_id)]
    pub log: i64,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListFindings {
    /// Default: the current project.
    pub project: Option<String>,
    /// Default: 50.
    #[serde(default = "number::<50>")]
    #[schemars(range(min = 1, max = limits::HITS))]
    pub limit: usize,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ReportFolder {
    /// Its path on the caller's device.
    #[schemars(transform = file_path)]
    #[schemars(transform = if_missing("Name the folder."))]
    pub folder: String,
    /// The project that it is linked to, or `global`.
    #[schemars(transform = if_missing("Name the project."))]
    pub project: String,
    /// How it is linked.
    #[schemars(transform = if_missing("Pass follow, mirror or private_mirror."))]
    pub mode: LinkMode,
    /// What its last sync did with the files.
    #[serde(default)]
    pub summary: String,
    /// Why it is not up to date.
    #[serde(default)]
    #[schemars(transform = sentences(MAX_WARNINGS, WARNING_BYTES))]
    pub warnings: Vec<String>,
    /// It is no longer linked, and leaves the list.
    #[serde(default)]
    pub unlinked: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedFolder {
    /// The folder's id.
    #[schemars(transform = row_id)]
    pub folder: i64,
}

impl Request for ListFindings {}
impl Request for ListSessionLogs {}
impl Request for LoggedMemory {}
impl Request for NamedFolder {}
impl Request for ReadSessionLog {}
impl Request for ReportFolder {}
impl Request for ReportedCheck {}
