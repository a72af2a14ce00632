//! Which memories a search may return.

use jiff::Timestamp;
use lorekeep_types::{Kind, Memory, Tier};

use crate::memories::Label;
use crate::model::ProjectSet;

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub projects: ProjectSet,
    /// An empty list means any kind.
    pub kinds: Vec<Kind>,
    pub tier: Option<Tier>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// A memory must have at least one label from each of these lists.
    pub labels: Vec<Vec<Label>>,
    /// A memory must have none of these labels.
    pub without: Vec<Label>,
    /// If a memory has a path, it must have one of these labels.
    pub paths: Option<Vec<Label>>,
    /// What has expired by this time is left out.
    pub now: Option<Timestamp>,
}

impl Filter {
    /// Tests everything but the project, for a version that no index covers.
    pub fn admits(&self, memory: &Memory) -> bool {
        let has_labels = || {
            let own = Label::all_of(memory);
            let has_any = |labels: &Vec<Label>| labels.iter().any(|label| own.contains(label));
            self.labels.iter().all(has_any)
                && !has_any(&self.without)
                && (memory.text.path.is_none() || self.paths.as_ref().is_none_or(has_any))
        };
        (self.kinds.is_empty() || self.kinds.contains(&memory.kind))
            && self.tier.is_none_or(|tier| tier == memory.tier)
            && self.since.is_none_or(|since| since <= memory.at)
            && self.until.is_none_or(|until| memory.at <= until)
            && self.now.is_none_or(|now| !memory.has_expired(now))
            && has_labels()
    }
}
