//! Requests on maintenance, its runs and its retention policies.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::arguments::rules::{each_field, if_missing, memory_ids, refuse_blank, row_id};
use crate::arguments::{Request, Time, require};
use crate::choice::choice;
use crate::{Kind, MemoryId, Result, Tier, limits};

choice! {
    /// The parts of maintenance, in the order in which they run.
    Upkeep {
        Retention = "retention",
        Consolidation = "consolidation",
        // This part does nothing, and stays for the callers that name it.
        Conflicts = "conflicts",
        Reflections = "reflections",
        Tiers = "tiers",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Maintain {
    /// Only show what would change.
    #[serde(default)]
    pub dry_run: bool,
    /// Judge tiers as of this time. Retention goes by the real one.
    #[schemars(with = "Option<Time>")]
    pub now: Option<Timestamp>,
    /// Any of retention, consolidation, reflections and tiers. Default: those that are switched on.
    pub jobs: Option<Vec<Upkeep>>,
    /// A dry run lists the 200 changes that follow this many.
    #[serde(default)]
    #[schemars(range(max = u32::MAX))]
    pub skip: u64,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ReadRun {
    /// The run's id.
    #[schemars(transform = row_id)]
    pub run: i64,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct UndoRun {
    /// The run's id.
    #[schemars(transform = row_id)]
    pub run: i64,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct UndoSupersessions {
    /// The superseded memories; up to 1,000.
    #[schemars(transform = memory_ids(limits::BATCH))]
    pub ids: Option<Vec<MemoryId>>,
    /// All that differ from their successors.
    #[serde(default)]
    pub all: bool,
    /// Only count what would change.
    #[serde(default)]
    pub dry_run: bool,
}

impl Request for UndoSupersessions {
    fn validate(&mut self) -> Result<()> {
        require(self.ids.is_some() != self.all, "Pass either ids or all.")
    }
}

choice! {
    #[derive(Default)]
    Disposal {
        /// Moves what has been idle to the trash.
        #[default]
        Trash = "trash",
        /// Erases what has been in the trash.
        Purge = "purge",
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[schemars(transform = each_field(refuse_blank))]
pub struct NewPolicy {
    /// A project, `global`, or * for all.
    #[schemars(transform = if_missing("Name one, or pass * for all."))]
    pub project: String,
    /// After how many days.
    #[schemars(range(min = 1, max = 36_500), transform = if_missing("Say after how many."))]
    pub days: u32,
    /// trash (the default) takes what has been idle for that long; purge erases what has been in the
    /// trash for that long.
    #[serde(default)]
    pub action: Disposal,
    /// Only this kind.
    pub kind: Option<Kind>,
    /// Only from this source.
    pub source: Option<String>,
    /// Only this tier.
    pub tier: Option<Tier>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedPolicy {
    /// The policy's id.
    #[schemars(transform = row_id)]
    pub policy: i64,
}

impl Request for Maintain {}
impl Request for ReadRun {}
impl Request for UndoRun {}
impl Request for NewPolicy {}
impl Request for NamedPolicy {}
