//! Reads the counts over indexed chunks from which keyword scores are computed.

use std::collections::HashMap;

use lorekeep_search::rank::Corpus;
use lorekeep_search::text::Term;

use crate::error::Result;
use crate::model::ProjectSet;
use crate::sql::{in_projects, params, row_ids};
use crate::transaction::Reader;

impl Reader<'_> {
    pub fn corpus(&self, projects: &ProjectSet) -> Result<Corpus> {
        let sql = format!(
            "SELECT CAST(COALESCE(SUM(chunks), 0) AS BIGINT) AS chunks, CAST(COALESCE(SUM(length), 0) AS BIGINT) AS length
             FROM projects WHERE {}",
            in_projects("id", &self.with_merging(projects)?)
        );
        self.sql.one(&sql, &[], |row| {
            Ok(Corpus { chunks: row.get("chunks")?, length: row.get("length")? })
        })
    }

    /// How many live chunks have each term. Terms that none has are left out.
    pub fn frequencies(&self, terms: &[Term], projects: &ProjectSet) -> Result<HashMap<Term, u64>> {
        let terms: HashMap<_, _> =
            terms.iter().map(|term| (self.codec.term_key(*term), *term)).collect();
        let sql = format!(
            "SELECT term_key, CAST(SUM(chunks) AS BIGINT) AS chunks FROM term_counts WHERE {} AND {} GROUP BY term_key",
            self.sql.is_listed("term_key", "?1"),
            in_projects("project_id", &self.with_merging(projects)?)
        );
        let rows = self.sql.all(&sql, params![&row_ids(terms.keys())], |row| {
            Ok((row.get::<i64>("term_key")?, row.get("chunks")?))
        })?;
        Ok(rows.into_iter().filter_map(|(key, chunks)| Some((*terms.get(&key)?, chunks))).collect())
    }
}
