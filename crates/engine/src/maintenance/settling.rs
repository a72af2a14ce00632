//! Plans the settling of conflicts that are clear. Nothing new is written: of each cluster of
//! near-duplicates, the fullest comes to supersede the others, which can still be recalled.

use std::collections::HashSet;

use lorekeep_search::{MemoryKey, Telling, replaces, restates};
use lorekeep_store::{Reader, Record, StoredConflict};
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Action, Claim, Relation, Result, limits};

use super::{Batch, Plan, Planned, exemption};

const CONFLICTS_AT_ONCE: usize = 100;

impl Plan {
    pub(super) fn settling(&self, reader: &Reader<'_>, job: Upkeep, before: i64) -> Result<Batch> {
        let relation = if job == Upkeep::Consolidation {
            Relation::Duplicate
        } else {
            Relation::Contradiction
        };
        let (mut changes, mut settled) = (Vec::new(), HashSet::new());
        let conflicts =
            reader.clear_conflicts(relation, before, CONFLICTS_AT_ONCE, self.real_time)?;
        for conflict in &conflicts {
            let [earlier, later] = &reader.memories([conflict.earlier, conflict.later])?[..] else {
                continue;
            };
            let is_gone = |side: &Record| {
                settled.contains(&side.key) || self.gone.contains_key(&side.memory.id)
            };
            if is_gone(earlier) || is_gone(later) || !are_comparable(earlier, later) {
                continue;
            }
            if job == Upkeep::Consolidation {
                changes.extend(self.cluster(reader, conflict, &mut settled)?);
            } else if may_give_way(reader, earlier, later)?
                && later.asserted_at > earlier.asserted_at
                && later.asserted_at <= self.real_time
                && replaces(&later.memory, &earlier.memory)
            {
                settled.insert(earlier.key);
                changes.push(Planned::new(
                    later.memory.id.clone(),
                    Action::Resolved { outdated: earlier.memory.id.clone() },
                ));
            }
        }
        Ok((changes, conflicts.last().map(|last| last.id)))
    }

    /// Consolidates what it can around one conflict. Each source is compared with the memory that
    /// is kept, so that a chain of small differences never adds up to a merge.
    fn cluster(
        &self,
        reader: &Reader<'_>,
        conflict: &StoredConflict,
        settled: &mut HashSet<MemoryKey>,
    ) -> Result<Option<Planned>> {
        let mut links =
            reader.open_conflicts_of(&[conflict.earlier, conflict.later], None, self.real_time)?;
        links.retain(|link| link.relation == Relation::Duplicate && !link.is_left_to_people);
        let mut members = reader.memories(
            links.iter().flat_map(|link| [link.earlier, link.later]).take(limits::TAGS),
        )?;
        members.retain(|member| {
            !settled.contains(&member.key) && !self.gone.contains_key(&member.memory.id)
        });
        members.sort_by_key(|member| {
            std::cmp::Reverse((member.memory.text.content.len(), member.asserted_at, member.key))
        });
        for kept in &members {
            let mut sources = Vec::new();
            for other in
                members.iter().filter(|other| other.key != kept.key && are_comparable(kept, other))
            {
                if may_give_way(reader, other, kept)?
                    && restates(&kept.memory.text.content, &other.memory.text.content)
                {
                    sources.push(other);
                }
            }
            if !sources.is_empty() {
                settled.extend(sources.iter().map(|source| source.key));
                let sources = sources.iter().map(|source| source.memory.id.clone()).collect();
                return Ok(Some(Planned::new(
                    kept.memory.id.clone(),
                    Action::Consolidated { sources },
                )));
            }
        }
        Ok(None)
    }
}

/// Whether the wording alone allows maintenance to settle it. Judged once, when a conflict is found,
/// so that no run reads the doubtful ones again.
pub(crate) fn is_clear(earlier: &Record, later: &Record, relation: Relation) -> bool {
    let (old, new) = (&earlier.memory.text.content, &later.memory.text.content);
    match relation {
        Relation::Duplicate => restates(new, old) || restates(old, new),
        _ => replaces(&later.memory, &earlier.memory),
    }
}

/// Never across projects, and never where the same words could be about something or someone else.
fn are_comparable(one: &Record, other: &Record) -> bool {
    let (a, b) = (&one.memory, &other.memory);
    let is_personal =
        Telling::of(Claim::USER).share_in(&Telling::of_question(&a.text.content)) > 0.0;
    (one.project, a.kind, &a.text.path, &a.text.details, a.expires)
        == (other.project, b.kind, &b.text.path, &b.text.details, b.expires)
        && (&a.text.author, &a.text.about, &a.text.title)
            == (&b.text.author, &b.text.about, &b.text.title)
        && (a.created_by.user == b.created_by.user || !is_personal)
}

fn may_give_way(reader: &Reader<'_>, loser: &Record, winner: &Record) -> Result<bool> {
    Ok(exemption(&reader.standing(loser.key)?).is_none()
        && loser.memory.importance <= winner.memory.importance
        && loser.memory.text.tags.iter().all(|tag| winner.memory.text.tags.contains(tag)))
}
