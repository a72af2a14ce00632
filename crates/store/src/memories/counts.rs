//! How many memories there are, in all and by facet.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Breakdown, Choice, Count, Zone};

use super::labels::{Label, facets};
use crate::encryption::LookupKey;
use crate::error::{Result, StoreError};
use crate::model::{ProjectKey, ProjectSet, Record};
use crate::sql::{in_projects, params, shared_key};
use crate::transaction::Reader;

const DAY_MICROS: i64 = 86_400_000_000;
/// Every zone starts its days on a quarter of an hour.
const QUARTER_HOUR_MICROS: i64 = DAY_MICROS / 96;
/// This moves every time past zero, where integer division rounds down. It is a whole number of days.
const SHIFT: i64 = 5_000_000 * DAY_MICROS;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectCounts {
    pub project: ProjectKey,
    pub live: u64,
    pub trashed: u64,
}

impl Reader<'_> {
    /// Counts the shared and the private parts of each project together.
    pub fn project_counts(&self, projects: &ProjectSet) -> Result<Vec<ProjectCounts>> {
        // The inner groups are in the order of an index, so the memories need no sorting.
        let sql = format!(
            "SELECT {} AS project, CAST(SUM(live) AS BIGINT) AS live, CAST(SUM(trashed) AS BIGINT) AS trashed FROM (
                SELECT project_id, COUNT(CASE WHEN {} THEN 1 END) AS live, COUNT(CASE WHEN {} AND {} THEN 1 END) AS trashed
                FROM memories m WHERE {} GROUP BY 1
             ) parts GROUP BY 1", shared_key("project_id"),
            self.is_live_sql("m")?,
            self.is_in_trash_sql("m")?,
            self.is_not_being_purged_sql("m")?,
            in_projects("project_id", projects)
        );
        self.sql.all(&sql, &[], |row| {
            Ok(ProjectCounts {
                project: row.get("project")?,
                live: row.get("live")?,
                trashed: row.get("trashed")?,
            })
        })
    }

    pub fn count_expired(&self, projects: &ProjectSet, now: Timestamp) -> Result<u64> {
        let sql = format!(
            "SELECT COUNT(*) FROM memories m WHERE expires_at <= ?1 AND {} AND {}",
            self.is_live_sql("m")?,
            in_projects("project_id + 0", projects)
        );
        self.sql.value(&sql, params![now])
    }

    /// Counts the live memories by a facet.
    pub fn breakdown(&self, by: Facet, projects: &ProjectSet, limit: usize) -> Result<Breakdown> {
        let live = self.is_live_in_sql(projects)?;
        let mut counts = match by {
            Facet::Kind | Facet::Tier => self.by_column(by, &live)?,
            Facet::Date => self.by_time("%Y-%m-%d", &live)?,
            Facet::Month => self.by_time("%Y-%m", &live)?,
            _ => return self.by_label(by, &live, limit),
        };
        let omitted = counts.len().saturating_sub(limit);
        counts.truncate(limit);
        Ok(Breakdown { by, omitted, counts })
    }

    fn by_column(&self, column: Facet, live: &str) -> Result<Vec<Count>> {
        // The inner groups are in the order of the column's index.
        let groups =
            if column == Facet::Kind { "m.project_id, m.kind" } else { "m.tier, m.project_id" };
        let sql = format!(
            "SELECT name, CAST(SUM(memories) AS BIGINT) AS memories FROM (
                SELECT m.{column} AS name, COUNT(*) AS memories FROM memories m WHERE {live} GROUP BY {groups}
             ) parts GROUP BY 1 ORDER BY 2 DESC, 1"
        );
        self.sql.all(&sql, &[], |row| {
            Ok(Count { name: row.get("name")?, memories: row.get("memories")? })
        })
    }

    fn by_time(&self, format: &str, live: &str) -> Result<Vec<Count>> {
        let zone = Zone::current();
        let step = if zone == Zone::UTC { DAY_MICROS } else { QUARTER_HOUR_MICROS };
        let sql = format!(
            "SELECT MIN(m.at) AS first_at, COUNT(*) AS memories FROM memories m WHERE {live} GROUP BY (m.at + {SHIFT}) / {step}"
        );
        let mut counts = BTreeMap::<String, u64>::new();
        self.sql.for_each(&sql, &[], &mut |row| {
            let name = zone.local(row.get::<Timestamp>("first_at")?).strftime(format).to_string();
            *counts.entry(name).or_default() += row.get::<u64>("memories")?;
            Ok(())
        })?;
        Ok(counts.into_iter().rev().map(|(name, memories)| Count { name, memories }).collect())
    }

    /// A label is only a key, so its spelling is read from the first memory that has it.
    fn by_label(&self, facet: Facet, live: &str, limit: usize) -> Result<Breakdown> {
        let sql = format!(
            "SELECT l.label_key, MIN(m.id) AS sample, COUNT(*) AS memories, COUNT(*) OVER () AS labels
             FROM labels l JOIN memories m ON m.id = l.memory_id
             WHERE l.facet = ?1 AND {live} GROUP BY l.label_key ORDER BY 3 DESC, 2, 1 LIMIT ?2"
        );
        let mut labels = 0;
        let groups: Vec<(LookupKey, MemoryKey, u64)> =
            self.sql.all(&sql, params![facet.name(), limit], |row| {
                labels = row.get("labels")?;
                Ok((row.get("label_key")?, row.get("sample")?, row.get("memories")?))
            })?;
        let samples = self.memories(groups.iter().map(|(_, sample, _)| *sample))?;
        let mut spellings = HashMap::new();
        for Record { key, memory, .. } in &samples {
            for (_, name) in facets(memory).filter(|(own, _)| *own == facet) {
                spellings.entry((self.label_key(&Label::facet(facet, name)), *key)).or_insert(name);
            }
        }
        let spell = |(label, sample, memories)| {
            let name = *spellings.get(&(label, sample)).ok_or(StoreError::Damaged("a label"))?;
            Ok(Count { name: name.to_owned(), memories })
        };
        let counts = groups.into_iter().map(spell).collect::<Result<_>>()?;
        Ok(Breakdown { by: facet, omitted: usize::saturating_sub(labels, limit), counts })
    }
}
