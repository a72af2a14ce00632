//! How many memories there are, in all and by facet.

use std::collections::BTreeMap;

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Breakdown, Choice, Count};

use crate::labels::facets;
use crate::sql::{in_projects, params};
use crate::{Label, ProjectKey, Reader, Result, StoreError};

const DAY_MICROS: i64 = 86_400_000_000;
/// Moves every time past zero, where integer division rounds down. It is a whole number of days.
const SHIFT: i64 = 5_000_000 * DAY_MICROS;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectTally {
    pub project: ProjectKey,
    /// Not in the trash.
    pub live: u64,
    pub trashed: u64,
}

impl Reader<'_> {
    pub fn tally(&self, projects: Option<&[ProjectKey]>) -> Result<Vec<ProjectTally>> {
        let sql = format!(
            "SELECT project_id, COUNT(CASE WHEN {} THEN 1 END), COUNT(CASE WHEN {} AND {} THEN 1 END)
             FROM memories m WHERE {} GROUP BY project_id",
            self.is_live("m")?,
            self.is_in_trash("m")?,
            self.is_not_being_purged("m")?,
            in_projects("project_id", projects)
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(ProjectTally {
                project: ProjectKey(row.int()?),
                live: row.int()?,
                trashed: row.int()?,
            })
        })
    }

    pub fn count_expired(&self, projects: Option<&[ProjectKey]>, now: Timestamp) -> Result<u64> {
        let sql = format!(
            "SELECT COUNT(*) FROM memories m WHERE expires_at <= ?1 AND {} AND {}",
            self.is_live("m")?,
            in_projects("project_id + 0", projects)
        );
        self.sql.count(&sql, params![now])
    }

    /// Over the memories that are not in the trash.
    pub fn breakdown(
        &self,
        by: Facet,
        projects: Option<&[ProjectKey]>,
        limit: usize,
    ) -> Result<Breakdown> {
        let live = format!("{} AND {}", self.is_live("m")?, in_projects("m.project_id", projects));
        let (mut counts, total) = match by {
            Facet::Kind | Facet::Tier => self.by_column(by, &live).map(with_length)?,
            Facet::Date => self.by_time("%Y-%m-%d", &live).map(with_length)?,
            Facet::Month => self.by_time("%Y-%m", &live).map(with_length)?,
            _ => self.by_label(by, &live, limit)?,
        };
        counts.truncate(limit);
        Ok(Breakdown { by, omitted: total - counts.len(), counts })
    }

    fn by_column(&self, column: Facet, live: &str) -> Result<Vec<Count>> {
        let sql = format!(
            "SELECT m.{column}, COUNT(*) FROM memories m WHERE {live} GROUP BY 1 ORDER BY 2 DESC, 1"
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(Count { name: row.text()?.to_owned(), memories: row.int()? })
        })
    }

    fn by_time(&self, format: &str, live: &str) -> Result<Vec<Count>> {
        let sql = format!(
            "SELECT MIN(m.at), COUNT(*) FROM memories m WHERE {live} GROUP BY (m.at + {SHIFT}) / {DAY_MICROS}"
        );
        let mut counts = BTreeMap::<String, u64>::new();
        self.sql.for_each(&sql, &[], &mut |mut row| {
            let name = row.time()?.strftime(format).to_string();
            *counts.entry(name).or_default() += row.int::<u64>()?;
            Ok(())
        })?;
        Ok(counts.into_iter().rev().map(|(name, memories)| Count { name, memories }).collect())
    }

    /// A label is only a key, so its spelling is read from the first memory that has it.
    fn by_label(&self, facet: Facet, live: &str, limit: usize) -> Result<(Vec<Count>, usize)> {
        let sql = format!(
            "SELECT l.label_key, MIN(m.id), COUNT(*) FROM labels l JOIN memories m ON m.id = l.memory_id
             WHERE l.facet = ?1 AND {live} GROUP BY l.label_key ORDER BY 3 DESC, 2"
        );
        let groups = self.sql.all(&sql, params![facet.name()], |mut row| {
            Ok((row.blob()?.to_vec(), MemoryKey(row.int()?), row.int()?))
        })?;
        let samples = self.memories(groups.iter().take(limit).map(|(_, sample, _)| *sample))?;
        let spell = |(key, sample, memories): &(Vec<u8>, MemoryKey, u64)| {
            let sample = samples.iter().filter(|record| record.key == *sample);
            let (_, name) = sample
                .flat_map(|record| facets(&record.memory))
                .find(|(facet, value)| self.label_key(&Label::facet(*facet, value)) == key[..])
                .ok_or(StoreError::Damaged("a label"))?;
            Ok(Count { name: name.to_owned(), memories: *memories })
        };
        Ok((groups.iter().take(limit).map(spell).collect::<Result<_>>()?, groups.len()))
    }
}

fn with_length(counts: Vec<Count>) -> (Vec<Count>, usize) {
    let length = counts.len();
    (counts, length)
}
