//! Replies about aging, the runs of maintenance and retention policies.

use jiff::Timestamp;

use crate::arguments::Time;
use crate::requests::Disposal;
use crate::{Hit, Kind, MemoryId, Tier};

replies! {
    /// How much a memory has been used, and how it ages.
    #[schemars(rename = "Standing")]
    pub struct Lifecycle {
        /// From 1, when it was just used or written, down towards 0.
        pub strength: f64,
        /// The days that its strength takes to fall to 0.9.
        pub stability: f64,
        pub uses: u32,
        /// When it was last used or written.
        #[schemars(with = "Time")]
        pub used_at: Timestamp,
        /// Why maintenance leaves it alone, if it does.
        pub exempt: Option<String>,
        pub admission: Admission,
    }

    /// Each is from 0 to 1.
    #[derive(Copy)]
    pub struct Admission {
        /// Under 0.15, the memory stays out of briefings.
        pub score: f64,
        pub novelty: f64,
        pub specificity: f64,
        pub kind: f64,
    }

    /// What maintenance did to one memory. It holds ids, and no text.
    #[serde(tag = "action", rename_all = "snake_case")]
    pub enum Action {
        Demoted { from: Tier, to: Tier, idle_days: u32 },
        /// It now supersedes its near-duplicates.
        Consolidated { sources: Vec<MemoryId> },
        /// It was made to supersede a memory that it seemed to contradict. Only old runs have these.
        Resolved { outdated: MemoryId },
        /// A reflection was made of it and these others.
        Reflected { with: Vec<MemoryId> },
        Trashed { policy: i64, days: u32 },
        Purged { policy: i64, days: u32 },
    }

    pub struct Change {
        pub id: MemoryId,
        #[serde(flatten)]
        pub action: Action,
        pub reason: String,
    }

    #[derive(Default, Copy)]
    pub struct Tally {
        pub demoted: u64,
        pub consolidated: u64,
        pub resolved: u64,
        pub reflected: u64,
        pub trashed: u64,
        pub purged: u64,
    }

    pub struct Run {
        /// Null for a dry run, and for a run that changed nothing.
        pub id: Option<i64>,
        pub dry_run: bool,
        pub scheduled: bool,
        #[schemars(with = "Time")]
        pub started_at: Timestamp,
        /// The time as of which tiers were judged.
        #[schemars(with = "Time")]
        pub now: Timestamp,
        #[schemars(with = "Option<Time>")]
        pub undone_at: Option<Timestamp>,
        #[serde(flatten)]
        pub tally: Tally,
        /// The first of the run's changes. It is empty in a list of runs.
        pub changes: Vec<Change>,
        pub next_cursor: Option<String>,
        /// Two dry runs on one server have the same digest if they would change the same memories.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub digest: Option<String>,
    }

    pub struct Runs {
        /// Newest first.
        pub runs: Vec<Run>,
        pub next_cursor: Option<String>,
    }

    pub struct Undone {
        pub run: i64,
        pub undone: u64,
        pub skipped: u64,
        /// The first of the skipped changes. Each one's `reason` says why.
        pub skipped_changes: Vec<Change>,
    }

    /// A supersession that maintenance has made.
    pub struct Supersession {
        pub superseded: Hit,
        pub by: Hit,
        #[schemars(with = "Time")]
        pub recorded_at: Timestamp,
        /// False if the two differ, so that it was a guess.
        pub is_a_copy: bool,
    }

    pub struct Supersessions {
        pub supersessions: Vec<Supersession>,
        pub next_cursor: Option<String>,
    }

    pub struct Policy {
        pub id: i64,
        /// `*` for all.
        pub project: String,
        pub kind: Option<Kind>,
        pub source: Option<String>,
        pub tier: Option<Tier>,
        pub days: u32,
        pub action: Disposal,
    }

    pub struct Policies {
        pub policies: Vec<Policy>,
    }
}

impl Admission {
    pub const LOW: f64 = 0.15;
}

impl Change {
    pub fn new(id: MemoryId, action: Action) -> Self {
        let listed =
            |ids: &[MemoryId]| ids.iter().map(MemoryId::as_str).collect::<Vec<_>>().join(", ");
        let reason = match &action {
            Action::Demoted { from, to, idle_days } => {
                format!("Moved from {from} to {to}, having been idle for {idle_days} days.")
            }
            Action::Consolidated { sources } => {
                format!("Supersedes {}, which it restates in full.", listed(sources))
            }
            Action::Reflected { with } => {
                format!("Is digested with {}, which are on the same subject.", listed(with))
            }
            Action::Resolved { outdated } => {
                format!("Supersedes {outdated}, which it plainly replaces.")
            }
            Action::Trashed { policy, days } => {
                format!("Moved to the trash by policy {policy}, having been idle for {days} days.")
            }
            Action::Purged { policy, days } => {
                format!("Erased by policy {policy}, having been in the trash for {days} days.")
            }
        };
        Self { id, action, reason }
    }
}

impl Tally {
    pub fn total(&self) -> u64 {
        let Self { demoted, consolidated, resolved, reflected, trashed, purged } = self;
        demoted + consolidated + resolved + reflected + trashed + purged
    }

    pub fn add(&mut self, action: &Action) {
        *match action {
            Action::Demoted { .. } => &mut self.demoted,
            Action::Consolidated { .. } => &mut self.consolidated,
            Action::Resolved { .. } => &mut self.resolved,
            Action::Reflected { .. } => &mut self.reflected,
            Action::Trashed { .. } => &mut self.trashed,
            Action::Purged { .. } => &mut self.purged,
        } += 1;
    }
}

impl Run {
    /// A reply lists at most this many of the changes that a call has made, or would make.
    pub const MAX_CHANGES: usize = 200;
}
