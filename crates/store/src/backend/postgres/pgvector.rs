//! The pgvector extension, and how each of its versions indexes sign bits.

use parking_lot::Mutex;

use crate::error::{Result, StoreError};
use crate::sql::{Transaction, params};

/// The first versions with HNSW, with HNSW over bits, and with scans that go on past a filter.
const WITH_HNSW: [u32; 2] = [0, 5];
const WITH_BITS: [u32; 2] = [0, 7];
const WITH_ITERATIVE_SCANS: [u32; 2] = [0, 8];
/// The most dimensions that HNSW takes as numbers.
const MAX_WIDTH_AS_NUMBERS: usize = 2000;
/// pgvector allows no greater `hnsw.ef_search`.
const MAX_EF_SEARCH: usize = 1000;

#[derive(Default)]
pub(super) struct Pgvector {
    /// The name is quoted for SQL.
    pub(super) schema: String,
    /// If this is false, each bit is indexed as a number, which orders alike and takes 32 times the room.
    indexes_bits: bool,
    has_iterative_scans: bool,
    /// The widths of vectors that are known to have their index.
    pub(super) indexed_widths: Mutex<Vec<usize>>,
}

impl Pgvector {
    /// Creates the extension if it is missing. `store` is the quoted schema of our tables.
    pub(super) fn find(sql: &dyn Transaction, store: &str) -> Result<Self> {
        let select =
            "SELECT CAST(CAST(extnamespace AS regnamespace) AS TEXT) AS namespace, extversion
            FROM pg_extension WHERE extname = 'vector'";
        let installed =
            || sql.optional(select, &[], |row| Ok((row.get("namespace")?, row.get("extversion")?)));
        let available = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'";
        let refused =
            |advice: &str| StoreError::Refused(format!("the pgvector extension {advice}"));
        let (schema, version): (String, String) = match installed()? {
            Some(found) => found,
            None if !sql.exists(available, &[])? => {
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
        let of_numbers = "SELECT 1 FROM pg_indexes WHERE quote_ident(schemaname) = ?1 AND starts_with(indexname, 'signs_as_numbers')";
        let indexes_bits = reaches(WITH_BITS) && !sql.exists(of_numbers, params![store])?;
        let has_iterative_scans = reaches(WITH_ITERATIVE_SCANS);
        Ok(Self { schema, indexes_bits, has_iterative_scans, ..Self::default() })
    }

    pub(super) fn can_index(&self, width: usize) -> bool {
        self.indexes_bits || width <= MAX_WIDTH_AS_NUMBERS
    }

    pub(super) fn index_name(&self, width: usize) -> String {
        format!("signs_as_{}_{width}", if self.indexes_bits { "bits" } else { "numbers" })
    }

    pub(super) fn create_index(&self, width: usize) -> String {
        let name = self.index_name(width);
        let operators = if self.indexes_bits { "bit_hamming_ops" } else { "vector_l2_ops" };
        format!(
            "CREATE INDEX IF NOT EXISTS {name} ON signs
             USING hnsw (({}) {operators}) WHERE length(bits) = {width}",
            self.indexed("bits", width)
        )
    }

    /// Ordering by this expression uses the index.
    pub(super) fn distance(&self, column: &str, query: &str, width: usize) -> String {
        let operator = if self.indexes_bits { "<~>" } else { "<->" };
        format!("{} {operator} {}", self.indexed(column, width), self.indexed(query, width))
    }

    /// These settings let a scan find `limit` rows, though a filter drops some.
    pub(super) fn scan_settings(&self, limit: usize) -> Vec<String> {
        let breadth =
            if self.has_iterative_scans { limit.clamp(40, MAX_EF_SEARCH) } else { MAX_EF_SEARCH };
        let iterative =
            self.has_iterative_scans.then(|| "hnsw.iterative_scan = relaxed_order".to_owned());
        [format!("hnsw.ef_search = {breadth}")].into_iter().chain(iterative).collect()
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
