//! Plans reflections: for each name that several of a project's memories share, a digest of them.

use std::collections::HashSet;

use itertools::Itertools;
use lorekeep_search::facts::topic_groups;
use lorekeep_store::{Filter, ProjectKey, ProjectSet, Reader};
use lorekeep_types::{Action, Kind, Result};

use super::plan::{Batch, Plan, PlannedChange};
use crate::domain::view::View;

/// Only a project's latest memories are read. Reflections on older ones stay.
const MEMORIES_READ: usize = 500;
const MAX_TOPICS: usize = 12;
/// A digest is made anew once it has missed this many memories.
const MIN_NEW_MEMORIES: usize = 2;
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
    /// Plans for the first project from this position that has changed since the last run.
    pub(super) fn reflections(&mut self, reader: &Reader<'_>, position: i64) -> Result<Batch> {
        let Some(changed) = reader.next_changed_project(position, self.real_time)? else {
            return Ok((Vec::new(), None));
        };
        self.reflected.push(changed);
        Ok((self.reflections_of(reader, changed.key)?, Some(changed.position() + 1)))
    }

    fn reflections_of(
        &self,
        reader: &Reader<'_>,
        project: ProjectKey,
    ) -> Result<Vec<PlannedChange>> {
        let (own, now) = (&ProjectSet::only(project), self.real_time);
        let filter = Filter { kinds: KINDS.into(), ..View::new(reader, own, now).filter() };
        let mut candidates = reader.candidates(&filter)?;
        let latest = candidates.latest(MEMORIES_READ)?;
        if latest.len() < MIN_NEW_MEMORIES {
            return Ok(Vec::new());
        }
        candidates.keep_admitted();
        let keys = candidates.among(latest)?;
        let superseded = reader.supersessions(Some(&keys), &ProjectSet::around(project), now)?;
        let unfit: HashSet<_> = superseded.into_iter().map(|(old, _)| old).collect();
        let doubts = reader.doubts(&keys, own, now)?.into_iter();
        let mut records =
            reader.memories(keys.iter().copied().filter(|key| !unfit.contains(key)))?;
        records.retain(|record| !self.gone.contains_key(&record.memory.id));
        let stands = |key| records.iter().any(|record| record.key == key);
        let disputed = doubts.filter(|conflict| stands(conflict.later));
        let disputed: HashSet<_> = disputed.map(|conflict| conflict.earlier).collect();
        records.retain(|record| !disputed.contains(&record.key));

        let mut known = reader.reflections(own, true, (i64::MAX, MEMORIES_READ), now)?;
        known.extend(reader.reflections(own, false, (i64::MAX, MEMORIES_READ), now)?);
        // In a dry run, these would be hidden by now.
        if !self.gone.is_empty() {
            let mut gone = reader.memories(known.iter().flat_map(|known| known.cited.clone()))?;
            gone.retain(|record| self.gone.contains_key(&record.memory.id));
            known.retain(|known| !gone.iter().any(|record| known.cited.contains(&record.key)));
        }
        let mut planned = Vec::new();
        let memories = records.iter().map(|record| &record.memory).collect_vec();
        for digest in topic_groups(&memories, MAX_TOPICS) {
            let members: Vec<_> = digest.members.iter().map(|index| &records[*index]).collect();
            let is_covered = known.iter().any(|known| {
                let uncited = members.iter().filter(|member| !known.cited.contains(&member.key));
                let enough = if known.is_dismissed { members.len() } else { MIN_NEW_MEMORIES };
                known.topic.to_lowercase() == digest.topic.to_lowercase()
                    && uncited.count() < enough
            });
            if let Some((first, others)) = members.split_first().filter(|_| !is_covered) {
                let with = others.iter().map(|other| other.memory.id.clone()).collect();
                let change = PlannedChange::new(reader, Action::Reflected { with }, first, others)?;
                planned.push(PlannedChange { topic: Some(digest.topic), ..change });
            }
        }
        Ok(planned)
    }
}
