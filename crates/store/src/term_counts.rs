//! The counts over indexed chunks from which keyword scores are computed.

use std::collections::{BTreeMap, HashMap};

use lorekeep_search::{Corpus, Term};

use crate::sql::{in_projects, is_among, params};
use crate::{ProjectKey, Reader, Result, Writer};

const COUNTS_AT_ONCE: usize = 400;

/// Gathered over a transaction, so that a batch writes each count once.
#[derive(Default)]
pub(crate) struct CountChanges {
    terms: BTreeMap<(i64, ProjectKey), i64>,
    /// Chunks and length.
    projects: BTreeMap<ProjectKey, (i64, i64)>,
}

impl Reader<'_> {
    pub fn corpus(&self, projects: Option<&[ProjectKey]>) -> Result<Corpus> {
        let sql = format!(
            "SELECT CAST(COALESCE(SUM(chunks), 0) AS BIGINT), CAST(COALESCE(SUM(length), 0) AS BIGINT)
             FROM projects WHERE {}",
            in_projects("id", self.with_merging(projects)?.as_deref())
        );
        self.sql.one(&sql, &[], |mut row| Ok(Corpus { chunks: row.int()?, length: row.int()? }))
    }

    /// How many live chunks have each term. Terms that none has are left out.
    pub fn frequencies(
        &self,
        terms: &[Term],
        projects: Option<&[ProjectKey]>,
    ) -> Result<HashMap<Term, u64>> {
        let terms: HashMap<_, _> =
            terms.iter().map(|term| (self.codec.term_key(*term), *term)).collect();
        let sql = format!(
            "SELECT term_key, CAST(SUM(chunks) AS BIGINT) FROM term_counts WHERE {} AND {} GROUP BY term_key",
            is_among("term_key", terms.keys().copied()),
            in_projects("project_id", self.with_merging(projects)?.as_deref())
        );
        let rows = self.sql.all(&sql, &[], |mut row| Ok((row.int::<i64>()?, row.int()?)))?;
        Ok(rows.into_iter().filter_map(|(key, chunks)| Some((*terms.get(&key)?, chunks))).collect())
    }
}

impl Writer<'_> {
    pub(crate) fn count_terms(&self, project: ProjectKey, term_keys: &[i64], change: i64) {
        let mut counts = self.counts.borrow_mut();
        for key in term_keys {
            *counts.terms.entry((*key, project)).or_default() += change;
        }
    }

    pub(crate) fn count_chunk(&self, project: ProjectKey, length: u16, change: i64) {
        let mut counts = self.counts.borrow_mut();
        let (chunks, total_length) = counts.projects.entry(project).or_default();
        *chunks += change;
        *total_length += change * i64::from(length);
    }

    pub(crate) fn flush_counts(&self) -> Result<()> {
        let counts = self.counts.take();
        let changes: Vec<_> = counts.terms.into_iter().filter(|(_, change)| *change != 0).collect();
        for changes in changes.chunks(COUNTS_AT_ONCE) {
            let rows = changes.iter().map(|((term_key, project), change)| {
                format!("({term_key},{},{change})", project.0)
            });
            let sql = format!(
                "INSERT INTO term_counts (term_key, project_id, chunks) VALUES {}
                 ON CONFLICT (term_key, project_id) DO UPDATE SET chunks = term_counts.chunks + excluded.chunks",
                rows.collect::<Vec<_>>().join(",")
            );
            self.sql.execute(&sql, &[])?;
            let mut fallen = BTreeMap::<_, Vec<_>>::new();
            for ((term_key, project), _) in changes.iter().filter(|(_, change)| *change < 0) {
                fallen.entry(project.0).or_default().push(*term_key);
            }
            for (project, term_keys) in fallen {
                let among = is_among("term_key", term_keys);
                let sql = format!(
                    "DELETE FROM term_counts WHERE chunks = 0 AND project_id = {project} AND {among}"
                );
                self.sql.execute(&sql, &[])?;
            }
        }
        for (project, (chunks, length)) in counts.projects {
            let sql =
                "UPDATE projects SET chunks = chunks + ?2, length = length + ?3 WHERE id = ?1";
            self.sql.execute(sql, params![project.0, chunks, length])?;
        }
        Ok(())
    }
}
