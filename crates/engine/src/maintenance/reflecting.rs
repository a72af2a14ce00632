//! Plans reflections: for each name that several of a project's memories share, a digest of them.

use std::collections::HashSet;

use lorekeep_search::digests;
use lorekeep_store::{Filter, ProjectKey, Reader};
use lorekeep_types::{Action, Kind, Relation, Result};

use super::{Batch, Plan, Planned};

/// The latest in a project. What was made of older ones stays.
const MEMORIES_READ: usize = 500;
const TOPICS: usize = 12;
/// A digest is made anew once it has missed this many memories.
const NEWS: usize = 2;
const KINDS: [Kind; 8] = [
    Kind::Fact,
    Kind::Decision,
    Kind::Procedure,
    Kind::Pattern,
    Kind::Preference,
    Kind::Observation,
    Kind::Issue,
    Kind::Event,
];

impl Plan {
    /// One project, by its position among them.
    pub(super) fn reflections(&self, reader: &Reader<'_>, position: i64) -> Result<Batch> {
        let mut projects = [ProjectKey::GLOBAL]
            .into_iter()
            .chain(reader.projects()?.into_iter().map(|project| project.key));
        let Some(project) = projects.nth(position as usize) else { return Ok((Vec::new(), None)) };
        let (own, now) = (Some(&[project][..]), self.real_time);
        let filter = Filter {
            projects: Some(vec![project]),
            kinds: KINDS.into(),
            now: Some(now),
            ..Filter::default()
        };
        let keys = reader.candidates(&filter)?.latest(MEMORIES_READ)?;
        let mut unfit: HashSet<_> = reader.barely_admitted(own)?.into_iter().collect();
        unfit.extend(
            reader
                .supersessions(Some(&keys), Some(&[project, ProjectKey::GLOBAL]), now)?
                .into_iter()
                .map(|(old, _)| old),
        );
        let conflicts = reader.open_conflicts_of(&keys, own, now)?.into_iter();
        let mut records =
            reader.memories(keys.iter().copied().filter(|key| !unfit.contains(key)))?;
        records.retain(|record| !self.gone.contains_key(&record.memory.id));
        let stands = |key| records.iter().any(|record| record.key == key);
        let disputed = conflicts.filter(|conflict| {
            conflict.relation == Relation::Contradiction && stands(conflict.later)
        });
        let disputed: HashSet<_> = disputed.map(|conflict| conflict.earlier).collect();
        records.retain(|record| !disputed.contains(&record.key));

        let mut known = reader.reflections(own, true, (i64::MAX, MEMORIES_READ), now)?;
        known.extend(reader.reflections(own, false, (i64::MAX, MEMORIES_READ), now)?);
        // In a dry run, these would be hidden by now.
        let cited = if self.gone.is_empty() {
            Vec::new()
        } else {
            reader.memories(known.iter().flat_map(|known| known.cited.clone()))?
        };
        let gone: Vec<_> =
            cited.iter().filter(|record| self.gone.contains_key(&record.memory.id)).collect();
        known.retain(|known| !gone.iter().any(|record| known.cited.contains(&record.key)));
        let mut planned = Vec::new();
        for digest in
            digests(&records.iter().map(|record| &record.memory).collect::<Vec<_>>(), TOPICS)
        {
            let members: Vec<_> = digest.members.iter().map(|index| &records[*index]).collect();
            let is_covered = known
                .iter()
                .filter(|known| known.topic.to_lowercase() == digest.topic.to_lowercase())
                .any(|known| {
                    let news =
                        members.iter().filter(|member| !known.cited.contains(&member.key)).count();
                    news < if known.is_dismissed { members.len() } else { NEWS }
                });
            let mut ids = members.iter().map(|member| member.memory.id.clone());
            if let Some(first) = ids.next().filter(|_| !is_covered) {
                planned.push(Planned {
                    topic: Some(digest.topic),
                    ..Planned::new(first, Action::Reflected { with: ids.collect() })
                });
            }
        }
        Ok((planned, Some(position + 1)))
    }
}
