//! Reads the current versions of memories.

use std::collections::HashMap;

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::{Choice, Kind, Memory, MemoryId, Text};

use super::labels::Label;
use crate::encryption::LookupKey;
use crate::error::{Result, StoreError};
use crate::model::{MemoryFields, ProjectKey, Record};
use crate::sql::{Row, Value, is_among, params, row_ids, shared_key};
use crate::transaction::Reader;

/// At most this many memories with the same text are checked for being repeated.
const MAX_REPEAT_CANDIDATES: usize = 20;
const READ_BATCH: usize = 200;

const SELECT: &str = "SELECT m.fields, m.id, m.project_id, m.thread_id, m.position, m.asserted_at, m.public_id,
    m.kind, m.scope, p.name AS project_name, m.content, m.pinned, m.importance, m.tier, m.version, m.at,
    m.expires_at, m.created_at, m.updated_at, m.deleted_at, m.delete_reason
    FROM memories m";

impl Reader<'_> {
    /// Finds memories by their own ids, and not by those that an import gave them too.
    pub fn keys_of<'i>(
        &self,
        ids: impl IntoIterator<Item = &'i MemoryId>,
    ) -> Result<HashMap<MemoryId, MemoryKey>> {
        let mut keys = HashMap::new();
        for batch in &ids.into_iter().unique().chunks(READ_BATCH) {
            let params = batch.map(Value::from).collect_vec();
            let list = (1..=params.len()).map(|number| format!("?{number}")).join(",");
            let sql = format!("SELECT public_id, id FROM memories WHERE public_id IN ({list})");
            keys.extend(
                self.sql.all(&sql, &params, |row| Ok((row.get("public_id")?, row.get("id")?)))?,
            );
        }
        Ok(keys)
    }

    /// This also finds a memory that is in the trash.
    pub fn memory(&self, id: &MemoryId) -> Result<Option<Record>> {
        Ok(self.records_where(&format!("m.id = {}", key_of_id_sql("?1")), params![id])?.pop())
    }

    /// Returns each memory once, in the order of `keys`.
    pub fn memories(&self, keys: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<Record>> {
        let mut order = HashMap::new();
        for (position, key) in keys.into_iter().enumerate() {
            order.entry(key).or_insert(position);
        }
        if order.is_empty() {
            return Ok(Vec::new());
        }
        let mut records =
            self.records_where(&self.sql.is_listed("m.id", "?1"), params![&row_ids(order.keys())])?;
        records.sort_by_cached_key(|record| order.get(&record.key).copied());
        Ok(records)
    }

    /// Visits many memories without holding them all.
    pub fn each_memory<E: From<StoreError>>(
        &self,
        keys: &[MemoryKey],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        keys.chunks(READ_BATCH).try_for_each(|keys| {
            self.memories(keys.iter().copied())?.into_iter().try_for_each(&mut visit)
        })
    }

    /// Finds the oldest live memory that has this one's text and place, and passes `is_repeated`.
    pub fn repeat_of(
        &self,
        memory: &Memory,
        project: ProjectKey,
        is_repeated: impl Fn(&Memory) -> bool,
    ) -> Result<Option<Record>> {
        let (key, is_live) = (self.repeat_key(memory), self.is_live_sql("m")?);
        let with_same_text = |condition: &str| {
            let sql = format!(
                "SELECT m.id FROM memories m WHERE m.repeat_key = ?1 AND m.project_id = ?2
                 AND {is_live} {condition} ORDER BY m.id LIMIT {MAX_REPEAT_CANDIDATES}"
            );
            self.sql.values::<MemoryKey>(&sql, params![&key, project])
        };
        let mut keys = with_same_text("")?;
        // Among very many, such as the rows of a table, only those that share a rare label are read.
        if keys.len() == MAX_REPEAT_CANDIDATES
            && let Some(sharing) =
                self.with_rare_label(&Label::identifying(memory), MAX_REPEAT_CANDIDATES)?
        {
            keys.extend(with_same_text(&format!("AND {}", is_among("m.id", sharing)))?);
        }
        for key in keys {
            let found = self.memories([key])?.pop().filter(|known| is_repeated(&known.memory));
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub(crate) fn repeat_key(&self, memory: &Memory) -> LookupKey {
        let text = &memory.text;
        // A resent message states the same time, or none.
        let stated_at = (memory.at != memory.created_at).then(|| memory.at.to_string());
        let mut parts = vec![&text.title, &text.path];
        match memory.kind {
            Kind::Message => parts.extend([&text.thread, &text.author, &stated_at]),
            // The same thing on another day is another event.
            Kind::Event => parts.push(&stated_at),
            _ => {}
        }
        let fixed = ["repeat", memory.kind.name(), memory.scope.name(), &text.content];
        let optional = parts.into_iter().map(|part| part.as_deref().unwrap_or_default());
        self.codec.key(&fixed.into_iter().chain(optional).collect::<Vec<_>>())
    }

    fn records_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Record>> {
        let sql = format!(
            "{SELECT} JOIN projects p ON p.id = {} WHERE {condition}",
            shared_key("m.project_id")
        );
        let mut records = self.sql.all(&sql, params, |row| self.read_record(row))?;
        if !records.is_empty() {
            self.mark_awaiting_trash(&mut records)?;
        }
        Ok(records)
    }

    fn read_record(&self, row: &Row<'_>) -> Result<Record> {
        let MemoryFields { text, created_by, updated_by, supersedes, tie } =
            self.codec.open_json(row.get("fields")?)?;
        let project: ProjectKey = row.get("project_id")?;
        Ok(Record {
            key: row.get("id")?,
            project,
            place: row.place()?,
            asserted_at: row.get("asserted_at")?,
            memory: Memory {
                id: row.get("public_id")?,
                kind: row.get("kind")?,
                scope: row.get("scope")?,
                audience: project.audience(),
                project: self.codec.open_optional_text(row.get("project_name")?)?,
                text: Text { content: self.codec.open_text(row.get("content")?)?, ..text },
                pinned: row.get("pinned")?,
                importance: row.get("importance")?,
                tier: row.get("tier")?,
                version: row.get("version")?,
                at: row.get("at")?,
                expires: row.get("expires_at")?,
                created_at: row.get("created_at")?,
                updated_at: row.get("updated_at")?,
                deleted_at: row.get("deleted_at")?,
                delete_reason: self.codec.open_optional_text(row.get("delete_reason")?)?,
                supersedes,
                tie,
                created_by,
                updated_by,
            },
        })
    }
}

/// Selects the key of the memory that has this id, or has it as an alias.
pub(super) fn key_of_id_sql(id: &str) -> String {
    format!(
        "COALESCE((SELECT id FROM memories WHERE public_id = {id}), (SELECT memory_id FROM aliases WHERE public_id = {id}))"
    )
}
