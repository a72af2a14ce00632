//! Gathers what waits for a person's decision: open conflicts, findings about code, and overdue tasks.

use std::cmp::Reverse;

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Label, Reader};
use lorekeep_types::details::Progress;
use lorekeep_types::{Choice, Conflict, EVERY_PROJECT, Finding, Hit, Result};

use super::conflicts::present;
use super::reports::open_findings;
use crate::base::{Database, Principal};
use crate::domain::due::due_before;
use crate::domain::hits;
use crate::domain::view::View;

const MAX_CONFLICTS: usize = 1000;

pub struct InboxService<'a> {
    pub(crate) db: &'a Database,
}

#[derive(Default)]
pub struct Inbox {
    /// What agents are shown most comes first.
    pub items: Vec<InboxItem>,
    /// This also counts the items that are beyond the limit.
    pub total: u64,
    /// Older conflicts were not looked at, and are not in the total.
    pub may_be_more: bool,
}

pub enum InboxItem {
    Conflict(Box<Conflict>),
    Finding(Box<Finding>),
    Overdue(Box<Hit>),
}

impl InboxService<'_> {
    pub fn list(&self, who: &Principal, limit: usize) -> Result<Inbox> {
        View::read(self.db, who, Some(EVERY_PROJECT), |view| {
            let View { reader, projects, now, .. } = view;
            let tasks = overdue(view)?;
            let (findings, all_findings) = open_findings(view, who, limit)?;
            let conflicts = reader.open_conflicts_by_use(projects, now, MAX_CONFLICTS)?;
            let total = all_findings + (conflicts.len() + tasks.len()) as u64;
            let mut items = Vec::new();
            for conflict in conflicts.iter().take(limit) {
                let item = InboxItem::Conflict(present(view, conflict)?.into());
                items.push((Exposure::of(reader, &[conflict.earlier, conflict.later])?, item));
            }
            for (key, finding) in findings {
                items.push((Exposure::of(reader, &[key])?, InboxItem::Finding(finding.into())));
            }
            for (key, task) in tasks {
                items.push((Exposure::of(reader, &[key])?, InboxItem::Overdue(task.into())));
            }
            items.sort_by_key(|(exposure, _)| Reverse(*exposure));
            Ok(Inbox {
                items: items.into_iter().take(limit).map(|(_, item)| item).collect(),
                total,
                may_be_more: conflicts.len() == MAX_CONFLICTS,
            })
        })
    }
}

/// How often agents are shown some memories. A pin counts most, since it is in every briefing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Exposure {
    is_pinned: bool,
    uses: u64,
}

impl Exposure {
    fn of(reader: &Reader<'_>, memories: &[MemoryKey]) -> Result<Self> {
        let mut all = Self::default();
        for memory in memories {
            let lifecycle = reader.lifecycle(*memory)?;
            all.is_pinned |= lifecycle.pinned;
            all.uses += u64::from(lifecycle.usage.uses);
        }
        Ok(all)
    }
}

/// Lists the longest overdue first.
fn overdue(view: View<'_>) -> Result<Vec<(MemoryKey, Hit)>> {
    let closed = Label::detail("status", Progress::Closed.name());
    let records =
        due_before(&view.reader.candidates(&view.filter())?.without(&[closed])?, view.now)?;
    let tasks = records.iter().map(|record| record.key).zip(hits::openings(view, &records)?);
    Ok(tasks.filter(|(_, task)| task.overdue && !task.superseded).collect())
}
