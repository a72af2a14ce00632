//! Past versions, and the store as it was at an earlier time.

use std::ops::{ControlFlow, Range};

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Memory;

use crate::error::{Result, StoreError};
use crate::model::{PastVersion, ProjectKey, ProjectSet, Record};
use crate::sql::{Row, in_projects, params, shared_key};
use crate::transaction::{Reader, Writer};

/// Versions may be large, so few are held at a time.
const READ_BATCH: usize = 16;
fn select() -> String {
    format!(
        "SELECT v.memory_id, v.project_id, v.asserted_at, p.name AS project_name, v.memory, v.ended_at
         FROM past_versions v JOIN projects p ON p.id = {}",
        shared_key("v.project_id")
    )
}

impl Reader<'_> {
    /// Visits the versions with these numbers, oldest first, until `visit` breaks.
    pub fn each_past_version<E: From<StoreError>>(
        &self,
        memory: MemoryKey,
        numbers: Range<u32>,
        mut visit: impl FnMut(Record) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        self.each_past_version_with_end(memory, numbers, |version, _| visit(version))
    }

    /// `visit` is also told when each version was replaced or trashed.
    pub(crate) fn each_past_version_with_end<E: From<StoreError>>(
        &self,
        memory: MemoryKey,
        mut numbers: Range<u32>,
        mut visit: impl FnMut(Record, Timestamp) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        while !numbers.is_empty() {
            let sql = format!(
                "{select} WHERE v.memory_id = ?1 AND v.version >= ?2 AND v.version < ?3
                 ORDER BY v.version LIMIT {READ_BATCH}",
                select = select()
            );
            let page = self.sql.all(&sql, params![memory, numbers.start, numbers.end], |row| {
                Ok((self.read_version(row)?, row.get("ended_at")?))
            })?;
            numbers.start =
                page.get(READ_BATCH - 1).map_or(numbers.end, |(last, _)| last.memory.version + 1);
            for (version, ended_at) in page {
                if visit(version, ended_at)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    pub fn past_version(&self, memory: MemoryKey, version: u32) -> Result<Option<Record>> {
        let sql = format!("{select} WHERE v.memory_id = ?1 AND v.version = ?2", select = select());
        self.sql.optional(&sql, params![memory, version], |row| self.read_version(row))
    }

    /// The memories whose current version was recorded after `time`.
    pub fn recorded_after(&self, time: Timestamp, projects: &ProjectSet) -> Result<Vec<MemoryKey>> {
        let within = in_projects("project_id", projects);
        let sql = format!("SELECT id FROM memories WHERE updated_at > ?1 AND {within}");
        self.sql.values(&sql, params![time])
    }

    /// The versions that held at `time`, and have since been replaced or trashed. They were then in
    /// `projects`, and their memories are now in `covered`.
    pub fn versions_gone_since(
        &self,
        time: Timestamp,
        projects: &ProjectSet,
        covered: &ProjectSet,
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
        let replaced = format!(
            "{select} WHERE v.recorded_at <= ?1 AND v.ended_at > ?1 AND {within}
                AND (SELECT 1 FROM memories m WHERE m.id = v.memory_id AND {} AND {}) = 1",
            in_projects("m.project_id + 0", covered),
            self.is_not_being_purged_sql("m")?,
            select = select()
        );
        self.sql
            .for_each(&replaced, params![time], &mut |row| consider(self.read_version(row)?))?;
        let trashed = format!(
            "SELECT v.id FROM memories v WHERE v.updated_at <= ?1 AND v.deleted_at > ?1 AND {within} AND {}",
            self.is_not_being_purged_sql("v")?
        );
        self.each_memory(&self.sql.values(&trashed, params![time])?, consider)?;
        Ok(records)
    }

    fn read_version(&self, row: &Row<'_>) -> Result<Record> {
        let project: ProjectKey = row.get("project_id")?;
        Ok(Record {
            key: row.get("memory_id")?,
            project,
            place: None,
            asserted_at: row.get("asserted_at")?,
            memory: Memory {
                project: self.codec.open_optional_text(row.get("project_name")?)?,
                audience: project.audience(),
                ..self.codec.open_json::<PastVersion>(row.get("memory")?)?.0
            },
        })
    }
}

impl Writer<'_> {
    pub(crate) fn add_past_version(&self, record: &Record, replaced_at: Timestamp) -> Result<()> {
        let Record { key, project, asserted_at, ref memory, .. } = *record;
        let Memory { version, updated_at, deleted_at, .. } = *memory;
        // The project's name is left out, since it can change and be erased.
        let past = PastVersion(Memory { project: None, ..memory.clone() });
        let (ended_at, sealed) = (deleted_at.unwrap_or(replaced_at), self.codec.seal_json(&past)?);
        let sql = "INSERT INTO past_versions (memory_id, version, project_id, asserted_at, recorded_at, ended_at, memory)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
        let params = params![key, version, project, asserted_at, updated_at, ended_at, &sealed];
        self.sql.execute(sql, params)
    }
}
