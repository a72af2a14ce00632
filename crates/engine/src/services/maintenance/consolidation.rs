//! Plans the consolidation of copies. Nothing new is written: of each cluster, one comes to supersede
//! the others, which can still be recalled. Whatever differs, however little, is left to people.

use std::collections::HashSet;

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{ProjectSet, Reader, Record, StoredConflict};
use lorekeep_types::{Action, Relation, Result, limits};

use super::plan::{Batch, Plan, PlannedChange, exemption};
use crate::domain::similar::are_copies;

const BATCH_SIZE: usize = 100;

impl Plan {
    pub(super) fn consolidation(&self, reader: &Reader<'_>, before: i64) -> Result<Batch> {
        let (mut changes, mut planned, now) = (Vec::new(), HashSet::new(), self.real_time);
        let conflicts =
            reader.conflicts_for_maintenance(Relation::Duplicate, before, BATCH_SIZE, now)?;
        for conflict in &conflicts {
            if !planned.contains(&conflict.earlier) && !planned.contains(&conflict.later) {
                changes.extend(self.cluster(reader, conflict, &mut planned)?);
            }
        }
        Ok((changes, conflicts.last().map(|last| last.id)))
    }

    /// Consolidates what it can around one conflict.
    fn cluster(
        &self,
        reader: &Reader<'_>,
        conflict: &StoredConflict,
        planned: &mut HashSet<MemoryKey>,
    ) -> Result<Option<PlannedChange>> {
        let mut links = reader.open_conflicts_of(
            &[conflict.earlier, conflict.later],
            &ProjectSet::All,
            self.real_time,
        )?;
        links.retain(|link| link.relation == Relation::Duplicate && !link.needs_review);
        let keys = links.iter().flat_map(|link| [link.earlier, link.later]);
        let mut members = reader.memories(keys.take(limits::TAGS))?;
        members.retain(|member| {
            !planned.contains(&member.key) && !self.gone.contains_key(&member.memory.id)
        });
        members.sort_by_key(|member| {
            std::cmp::Reverse((member.memory.text.content.len(), member.asserted_at, member.key))
        });
        for kept in &members {
            let mut sources = Vec::new();
            for other in members.iter().filter(|other| other.key != kept.key) {
                if are_copies(kept, other) && may_be_superseded(reader, other, kept)? {
                    sources.push(other);
                }
            }
            if !sources.is_empty() {
                planned.extend(sources.iter().map(|source| source.key));
                // Its version is about to change, which would void a second plan for it.
                planned.insert(kept.key);
                let ids = sources.iter().map(|source| source.memory.id.clone()).collect();
                let action = Action::Consolidated { sources: ids };
                return PlannedChange::new(reader, action, kept, &sources).map(Some);
            }
        }
        Ok(None)
    }
}

fn may_be_superseded(reader: &Reader<'_>, loser: &Record, winner: &Record) -> Result<bool> {
    Ok(exemption(&reader.lifecycle(loser.key)?).is_none()
        && loser.memory.importance <= winner.memory.importance
        && loser.memory.text.tags.iter().all(|tag| winner.memory.text.tags.contains(tag)))
}
