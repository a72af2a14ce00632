//! The pgvector extension, and how each of its versions indexes sign bits.

use crate::sql::{Row, Transaction, params};
use crate::{Result, StoreError};

/// The first versions with HNSW, with HNSW over bits, and with scans that go on past a filter.
const WITH_HNSW: [u32; 2] = [0, 5];
const WITH_BITS: [u32; 2] = [0, 7];
const WITH_ITERATIVE_SCANS: [u32; 2] = [0, 8];
/// The most dimensions that HNSW takes as numbers.
const WIDEST_AS_NUMBERS: usize = 2000;
/// The most that pgvector allows.
const WIDEST_SEARCH: usize = 1000;

#[derive(Default)]
pub(super) struct Pgvector {
    /// Quoted for SQL.
    pub(super) schema: String,
    /// If not, each bit is indexed as a number, which orders alike and takes 32 times the room.
    indexes_bits: bool,
    scans_on: bool,
}

impl Pgvector {
    /// Creates the extension if it is missing. `store` is the quoted schema of our tables.
    pub(super) fn find(sql: &dyn Transaction, store: &str) -> Result<Self> {
        let installed = || {
            let text = |row: &mut Row<'_>| row.text().map(str::to_owned);
            sql.optional(
                "SELECT CAST(CAST(extnamespace AS regnamespace) AS TEXT), extversion FROM pg_extension WHERE extname = 'vector'",
                &[],
                |mut row| Ok((text(&mut row)?, text(&mut row)?)),
            )
        };
        let refused =
            |advice: &str| StoreError::Refused(format!("the pgvector extension {advice}"));
        let (schema, version) = match installed()? {
            Some(found) => found,
            None if sql.count(
                "SELECT COUNT(*) FROM pg_available_extensions WHERE name = 'vector'",
                &[],
            )? == 0 =>
            {
                return Err(refused("is not installed on the server. Install it there"));
            }
            None => {
                sql.execute("CREATE EXTENSION vector SCHEMA public", &[])?;
                let advice = "As a superuser, run CREATE EXTENSION vector in this database";
                let created = installed().map_err(|error| {
                    refused(&format!("is missing, and could not be created: {error}. {advice}"))
                })?;
                created.ok_or(StoreError::Damaged("the pgvector extension"))?
            }
        };
        let reaches = |least: [u32; 2]| {
            version.split('.').filter_map(|part| part.parse::<u32>().ok()).ge(least)
        };
        if !reaches(WITH_HNSW) {
            return Err(refused(&format!(
                "is version {version}. Install 0.5 or later, and run ALTER EXTENSION vector UPDATE"
            )));
        }
        // After an upgrade, building the other index would hold up every write.
        let of_numbers = "SELECT COUNT(*) FROM pg_indexes WHERE quote_ident(schemaname) = ?1 AND starts_with(indexname, 'signs_as_numbers')";
        let indexes_bits = reaches(WITH_BITS) && sql.count(of_numbers, params![store])? == 0;
        Ok(Self { schema, indexes_bits, scans_on: reaches(WITH_ITERATIVE_SCANS) })
    }

    pub(super) fn can_index(&self, width: usize) -> bool {
        self.indexes_bits || width <= WIDEST_AS_NUMBERS
    }

    pub(super) fn create_index(&self, width: usize) -> String {
        let (name, operators) = if self.indexes_bits {
            ("bits", "bit_hamming_ops")
        } else {
            ("numbers", "vector_l2_ops")
        };
        format!(
            "CREATE INDEX IF NOT EXISTS signs_as_{name}_{width} ON signs
             USING hnsw (({}) {operators}) WHERE length(bits) = {width}",
            self.indexed("bits", width)
        )
    }

    /// To order by which uses the index.
    pub(super) fn distance(&self, column: &str, query: &str, width: usize) -> String {
        let operator = if self.indexes_bits { "<~>" } else { "<->" };
        format!("{} {operator} {}", self.indexed(column, width), self.indexed(query, width))
    }

    /// Settings for a scan that is to find `limit` rows, though a filter drops some.
    pub(super) fn scan_settings(&self, limit: usize) -> Vec<String> {
        let breadth = if self.scans_on { limit.clamp(40, WIDEST_SEARCH) } else { WIDEST_SEARCH };
        let going_on = self.scans_on.then(|| "hnsw.iterative_scan = relaxed_order".to_owned());
        [format!("hnsw.ef_search = {breadth}")].into_iter().chain(going_on).collect()
    }

    fn indexed(&self, bits: &str, width: usize) -> String {
        if self.indexes_bits {
            return format!("CAST({bits} AS bit({width}))");
        }
        let list =
            format!("rtrim(replace(replace(CAST({bits} AS text), '0', '0,'), '1', '1,'), ',')");
        format!("CAST('[' || {list} || ']' AS vector({width}))")
    }
}
