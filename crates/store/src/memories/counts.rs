//! How many memories there are, in all and by facet.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Admission, Breakdown, Choice, Count, Zone};

use super::labels::{Label, facets};
use super::totals::{SCORE_SCALE, Totals};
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

#[derive(Debug, Default)]
pub struct LifecycleTotals {
    pub uses: u64,
    /// This many memories have a low admission score.
    pub low_admission: u64,
    pub mean_admission: Option<Admission>,
}

impl Reader<'_> {
    /// Counts the shared and the private parts of each project together.
    pub fn project_counts(&self, projects: &ProjectSet) -> Result<Vec<ProjectCounts>> {
        let sql = format!(
            "SELECT {} AS project, CAST(SUM(memories * (1 - is_trashed)) AS BIGINT) AS live,
                CAST(SUM(memories * is_trashed) AS BIGINT) AS trashed {} GROUP BY 1",
            shared_key("project_id"),
            self.totals_sql(Totals::Memories, projects)?
        );
        self.sql.all(&sql, &[], |row| {
            Ok(ProjectCounts {
                project: row.get("project")?,
                live: row.get("live")?,
                trashed: row.get("trashed")?,
            })
        })
    }

    /// Sums over the live memories.
    pub fn lifecycle_totals(&self, projects: &ProjectSet) -> Result<LifecycleTotals> {
        let mut sums = Totals::Memories
            .sums()
            .into_iter()
            .map(|name| format!("CAST(COALESCE(SUM({name}), 0) AS BIGINT) AS {name}"));
        let sql = format!("SELECT {} {}", sums.join(", "), self.live_totals_sql(projects)?);
        self.sql.one(&sql, &[], |row| {
            let memories: u64 = row.get("memories")?;
            let mean =
                |name| row.get::<i64>(name).map(|sum| sum as f64 / memories as f64 / SCORE_SCALE);
            let admission = Admission {
                score: mean("admission")?,
                novelty: mean("novelty")?,
                specificity: mean("specificity")?,
                kind: mean("kind_weight")?,
            };
            Ok(LifecycleTotals {
                uses: row.get("uses")?,
                low_admission: row.get("low_admission")?,
                mean_admission: (memories > 0).then_some(admission),
            })
        })
    }

    fn live_totals_sql(&self, projects: &ProjectSet) -> Result<String> {
        Ok(self.totals_sql(Totals::Memories, projects)? + " AND is_trashed = 0")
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
            Facet::Kind | Facet::Tier => self.by_column(by, projects)?,
            Facet::Date => self.by_time("%Y-%m-%d", &live)?,
            Facet::Month => self.by_time("%Y-%m", &live)?,
            _ => return self.by_label(by, projects, limit),
        };
        let omitted = counts.len().saturating_sub(limit);
        counts.truncate(limit);
        Ok(Breakdown { by, omitted, counts })
    }

    fn by_column(&self, column: Facet, projects: &ProjectSet) -> Result<Vec<Count>> {
        let sql = format!(
            "SELECT {column} AS name, CAST(SUM(memories) AS BIGINT) AS memories {} GROUP BY 1 ORDER BY 2 DESC, 1",
            self.live_totals_sql(projects)?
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
    fn by_label(&self, facet: Facet, projects: &ProjectSet, limit: usize) -> Result<Breakdown> {
        let rows = self.totals_sql(Totals::Labels, projects)? + " AND facet = ?1";
        let sql = format!(
            "WITH sums AS (SELECT label_key, CAST(SUM(memories) AS BIGINT) AS memories, MIN(first_id) AS first_id {rows} GROUP BY 1)
             SELECT label_key, memories, (SELECT COUNT(*) FROM sums) AS labels,
                (SELECT l.memory_id FROM labels l WHERE l.label_key = top.label_key AND l.memory_id >= top.first_id
                    AND (SELECT 1 FROM memories m WHERE m.id = l.memory_id AND {}) = 1 ORDER BY l.memory_id LIMIT 1) AS sample
             FROM (SELECT * FROM sums ORDER BY memories DESC, first_id, label_key LIMIT ?2) top ORDER BY 2 DESC, 4, 1",
            self.is_live_in_sql(projects)?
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
