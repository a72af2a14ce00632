//! Past versions, and the store as it was at an earlier time.

use std::ops::{ControlFlow, Range};

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_types::Memory;

use crate::sql::{Row, in_projects, params};
use crate::{ProjectKey, Reader, Record, Result, StoreError, Writer};

const VERSIONS_AT_ONCE: usize = 16;
const SELECT: &str = "SELECT v.memory_id, v.project_id, v.asserted_at, p.name, v.memory
    FROM past_versions v JOIN projects p ON p.id = v.project_id";

impl Reader<'_> {
    /// Those with these numbers, oldest first, until `visit` breaks. They may be large, so few are
    /// held at a time.
    pub fn each_past_version<E: From<StoreError>>(
        &self,
        memory: MemoryKey,
        numbers: Range<u32>,
        mut visit: impl FnMut(Record) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let sql = format!(
            "{SELECT} WHERE v.memory_id = ?1 AND v.version >= ?2 AND v.version < ?3
             ORDER BY v.version LIMIT {VERSIONS_AT_ONCE}"
        );
        let mut first = numbers.start;
        while first < numbers.end {
            let page = self
                .sql
                .all(&sql, params![memory.0, first, numbers.end], |row| self.read_version(row))?;
            first =
                page.get(VERSIONS_AT_ONCE - 1).map_or(numbers.end, |last| last.memory.version + 1);
            for version in page {
                if visit(version)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    pub fn past_version(&self, memory: MemoryKey, version: u32) -> Result<Option<Record>> {
        let sql = format!("{SELECT} WHERE v.memory_id = ?1 AND v.version = ?2");
        self.sql.optional(&sql, params![memory.0, version], |row| self.read_version(row))
    }

    /// The memories whose current version was recorded after `time`.
    pub fn recorded_after(
        &self,
        time: Timestamp,
        projects: Option<&[ProjectKey]>,
    ) -> Result<Vec<MemoryKey>> {
        let within = in_projects("project_id", projects);
        let sql = format!("SELECT id FROM memories WHERE updated_at > ?1 AND {within}");
        self.sql.memory_keys(&sql, params![time])
    }

    /// The versions that held at `time`, and have since been replaced or trashed. They were then in
    /// `projects`, and their memories are now in `covered`.
    pub fn versions_gone_since(
        &self,
        time: Timestamp,
        projects: Option<&[ProjectKey]>,
        covered: Option<&[ProjectKey]>,
        keep: impl Fn(&Memory) -> bool,
    ) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        let mut consider = |mut record: Record| {
            (record.memory.deleted_at, record.memory.delete_reason) = (None, None);
            if record.asserted_at > time {
                record.asserted_at = record.memory.at;
            }
            records.extend(keep(&record.memory).then_some(record));
            Ok(())
        };
        let within = in_projects("v.project_id", projects);
        let sql = format!(
            "{SELECT} WHERE v.recorded_at <= ?1 AND v.ended_at > ?1 AND {within}
                AND (SELECT 1 FROM memories m WHERE m.id = v.memory_id AND {} AND {}) = 1",
            in_projects("m.project_id + 0", covered),
            self.is_not_being_purged("m")?
        );
        self.sql.for_each(&sql, params![time], &mut |row| consider(self.read_version(row)?))?;
        let sql = format!(
            "SELECT v.id FROM memories v WHERE v.updated_at <= ?1 AND v.deleted_at > ?1 AND {within} AND {}",
            self.is_not_being_purged("v")?
        );
        self.each_memory(&self.sql.memory_keys(&sql, params![time])?, consider)?;
        Ok(records)
    }

    fn read_version(&self, mut row: Row<'_>) -> Result<Record> {
        Ok(Record {
            key: MemoryKey(row.int()?),
            project: ProjectKey(row.int()?),
            place: None,
            asserted_at: row.time()?,
            memory: Memory {
                project: row.nullable(|row| self.codec.open_text(row.blob()?))?,
                ..self.codec.open_json(row.blob()?)?
            },
        })
    }
}

impl Writer<'_> {
    /// With the chunks that no other version has.
    pub(crate) fn erase_version(&self, memory: MemoryKey, version: u32) -> Result<()> {
        let unused = "SELECT c.id FROM chunks c WHERE c.memory_id = ?1 AND ?2 BETWEEN c.first_version AND c.last_version
            AND NOT EXISTS (SELECT 1 FROM past_versions v
                WHERE v.memory_id = ?1 AND v.version BETWEEN c.first_version AND c.last_version)";
        for sql in [
            "DELETE FROM past_versions WHERE memory_id = ?1 AND version = ?2",
            &format!("DELETE FROM vectors WHERE chunk_id IN ({unused})"),
        ] {
            self.sql.execute(sql, params![memory.0, version])?;
        }
        let sql = format!("DELETE FROM chunks WHERE id IN ({unused}) RETURNING length");
        let lengths =
            self.sql.all(&sql, params![memory.0, version], |mut row| row.int::<usize>())?;
        self.budget.spend(lengths.iter().sum::<usize>() / 10);
        Ok(())
    }

    pub(crate) fn keep_version(&self, record: &Record, replaced_at: Timestamp) -> Result<()> {
        // Without the project's name, which can change and be erased.
        let memory = Memory { project: None, ..record.memory.clone() };
        self.sql.execute(
            "INSERT INTO past_versions (memory_id, version, project_id, asserted_at, recorded_at, ended_at, memory)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![
                record.key.0,
                memory.version,
                record.project.0,
                record.asserted_at,
                memory.updated_at,
                memory.deleted_at.unwrap_or(replaced_at),
                &self.codec.seal_json(&memory)?,
            ],
        )
    }
}
