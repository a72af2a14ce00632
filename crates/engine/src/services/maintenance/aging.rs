//! Plans what comes of time passing: lower tiers, and whatever the retention policies say.

use lorekeep_search::aging::Usage;
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Lifecycle, Reader, StoredPolicy};
use lorekeep_types::requests::Disposal;
use lorekeep_types::{Action, Choice, Result, Tier};

use super::plan::{Batch, Plan, PlannedChange, exemption};

const BATCH_SIZE: usize = 500;

impl Plan {
    /// Maintenance only lowers tiers; a use raises them.
    pub(super) fn tiers(&self, reader: &Reader<'_>, after: i64) -> Result<Batch> {
        let depth = |tier| Tier::ALL.iter().position(|other| *other == tier);
        self.each_lifecycle(reader, after, |lifecycle| {
            let used_at = lifecycle.since_arrival(lifecycle.usage.used_at);
            let usage = Usage { used_at, ..lifecycle.usage };
            let (from, to) = (lifecycle.tier, usage.tier(self.judged_at));
            let idle_days = usage.idle_days(self.judged_at) as u32;
            let is_due = lifecycle.deleted_at.is_none() && depth(to) > depth(from);
            Ok(is_due.then_some(Action::Demoted { from, to, idle_days }))
        })
    }

    pub(super) fn retention(&self, reader: &Reader<'_>, after: i64) -> Result<Batch> {
        let policies = reader.policies()?;
        if policies.is_empty() {
            return Ok((Vec::new(), None));
        }
        self.each_lifecycle(reader, after, |lifecycle| {
            let mut disposals =
                policies.iter().map(|policy| self.disposal(reader, policy, lifecycle));
            disposals.find_map(Result::transpose).transpose()
        })
    }

    fn disposal(
        &self,
        reader: &Reader<'_>,
        policy: &StoredPolicy,
        lifecycle: &Lifecycle,
    ) -> Result<Option<Action>> {
        let rule = &policy.rule;
        let since = match (rule.action, lifecycle.deleted_at) {
            (Disposal::Trash, None) => lifecycle.usage.used_at,
            (Disposal::Purge, Some(deleted_at)) => deleted_at,
            _ => return Ok(None),
        };
        let elapsed = self.real_time.duration_since(lifecycle.since_arrival(since));
        let days = u32::try_from(elapsed.as_hours() / 24).unwrap_or(0);
        let has_source = |source: &String| -> Result<bool> {
            let record = reader.memories([lifecycle.key])?.pop();
            let own = record.and_then(|record| record.memory.text.source);
            Ok(own.is_some_and(|own| own.to_lowercase() == source.to_lowercase()))
        };
        let is_due = days >= rule.days
            && policy.project.is_none_or(|project| project == lifecycle.project.shared())
            && rule.kind.is_none_or(|kind| kind == lifecycle.kind)
            && rule.tier.is_none_or(|tier| tier == lifecycle.tier)
            && rule.source.as_ref().map_or(Ok(true), has_source)?;
        Ok(is_due.then_some(match rule.action {
            Disposal::Trash => Action::Trashed { policy: policy.id, days },
            Disposal::Purge => Action::Purged { policy: policy.id, days },
        }))
    }

    fn each_lifecycle(
        &self,
        reader: &Reader<'_>,
        after: i64,
        decide: impl Fn(&Lifecycle) -> Result<Option<Action>>,
    ) -> Result<Batch> {
        let lifecycles = reader.lifecycles_after(MemoryKey(after), BATCH_SIZE)?;
        let mut changes = Vec::new();
        for lifecycle in &lifecycles {
            if exemption(lifecycle).is_none() && self.gone.get(&lifecycle.id) != Some(&true) {
                let action = decide(lifecycle)?;
                changes.extend(action.map(|action| PlannedChange::of(lifecycle, action)));
            }
        }
        Ok((changes, lifecycles.last().map(|last| last.key.0)))
    }
}
