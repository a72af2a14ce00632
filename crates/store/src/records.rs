//! Reads the current versions of memories.

use jiff::Timestamp;
use lorekeep_search::{MemoryKey, Place};
use lorekeep_types::{Choice, Kind, Memory, MemoryId, Provenance, Text};
use serde::{Deserialize, Serialize};

use crate::codec::LookupKey;
use crate::sql::{Row, Value, is_among, params};
use crate::{Label, ProjectKey, Reader, Result, StoreError};

/// How many memories with the same text are checked for being repeated.
const MAX_NAMESAKES: usize = 20;

/// A memory with the keys by which the store knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub key: MemoryKey,
    pub project: ProjectKey,
    pub place: Option<Place>,
    /// `at`, or when it was last said again or reworded.
    pub asserted_at: Timestamp,
    pub memory: Memory,
}

/// What the column `fields` holds: all free text but the content.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SealedFields {
    #[serde(flatten)]
    pub(crate) text: Text,
    #[serde(flatten)]
    pub(crate) created_by: Provenance,
    updated_by: Option<Provenance>,
    supersedes: Vec<MemoryId>,
}

impl SealedFields {
    pub(crate) fn of(memory: &Memory) -> Self {
        Self {
            text: Text { content: String::new(), ..memory.text.clone() },
            created_by: memory.created_by.clone(),
            updated_by: memory.updated_by.clone(),
            supersedes: memory.supersedes.clone(),
        }
    }
}

const SELECT: &str =
    "SELECT m.fields, m.id, m.project_id, m.thread_id, m.position, m.asserted_at, m.public_id,
    m.kind, m.scope, p.name, m.content, m.pinned, m.importance, m.tier, m.version, m.at,
    m.expires_at, m.created_at, m.updated_at, m.deleted_at, m.delete_reason
    FROM memories m JOIN projects p ON p.id = m.project_id";

impl Reader<'_> {
    /// Also finds one in the trash.
    pub fn memory(&self, id: &MemoryId) -> Result<Option<Record>> {
        let sql = format!("{SELECT} WHERE m.id = {}", key_of_id("?1"));
        Ok(self.records(&sql, params![id.as_str()])?.pop())
    }

    /// In the order of `keys`, each once.
    pub fn memories(&self, keys: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<Record>> {
        let mut order = std::collections::HashMap::new();
        for (position, key) in keys.into_iter().enumerate() {
            order.entry(key).or_insert(position);
        }
        if order.is_empty() {
            return Ok(Vec::new());
        }
        let sql = format!("{SELECT} WHERE {}", is_among("m.id", order.keys().map(|key| key.0)));
        let mut records = self.records(&sql, &[])?;
        records.sort_by_cached_key(|record| order.get(&record.key).copied());
        Ok(records)
    }

    /// Visits many memories without holding them all.
    pub fn each_memory<E: From<StoreError>>(
        &self,
        keys: &[MemoryKey],
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        keys.chunks(200).try_for_each(|keys| {
            self.memories(keys.iter().copied())?.into_iter().try_for_each(&mut visit)
        })
    }

    /// The oldest memory outside the trash that has this one's text and place, and that `is_repeated`.
    pub fn repeat_of(
        &self,
        memory: &Memory,
        project: ProjectKey,
        is_repeated: impl Fn(&Memory) -> bool,
    ) -> Result<Option<Record>> {
        let (key, is_live) = (self.repeat_key(memory), self.is_live("m")?);
        let namesakes = |condition: &str| {
            let sql = format!(
                "SELECT m.id FROM memories m WHERE m.repeat_key = ?1 AND m.project_id = ?2 AND {is_live}
                 {condition} ORDER BY m.id LIMIT {MAX_NAMESAKES}"
            );
            self.sql.memory_keys(&sql, params![&key, project.0])
        };
        let mut keys = namesakes("")?;
        // Among very many, such as the rows of a table, only those that share a rare label are read.
        if keys.len() == MAX_NAMESAKES
            && let Some(agreeing) =
                self.with_rare_label(&Label::identifying(memory), MAX_NAMESAKES)?
        {
            let among = is_among("m.id", agreeing.iter().map(|key| key.0));
            keys.extend(namesakes(&format!("AND {among}"))?);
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

    fn records(&self, select: &str, params: &[Value<'_>]) -> Result<Vec<Record>> {
        let mut records = self.sql.all(select, params, |row| self.read_record(row))?;
        if !records.is_empty() {
            self.mark_awaiting_trash(&mut records)?;
        }
        Ok(records)
    }

    fn read_record(&self, mut row: Row<'_>) -> Result<Record> {
        let open_text = |row: &mut Row<'_>| self.codec.open_text(row.blob()?);
        let SealedFields { text, created_by, updated_by, supersedes } =
            self.codec.open_json(row.blob()?)?;
        Ok(Record {
            key: MemoryKey(row.int()?),
            project: ProjectKey(row.int()?),
            place: row.place()?,
            asserted_at: row.time()?,
            memory: Memory {
                id: row.id()?,
                kind: row.choice()?,
                scope: row.choice()?,
                project: row.nullable(open_text)?,
                text: Text { content: open_text(&mut row)?, ..text },
                pinned: row.flag()?,
                importance: row.real()?,
                tier: row.choice()?,
                version: row.int()?,
                at: row.time()?,
                expires: row.nullable(Row::time)?,
                created_at: row.time()?,
                updated_at: row.time()?,
                deleted_at: row.nullable(Row::time)?,
                delete_reason: row.nullable(open_text)?,
                supersedes,
                created_by,
                updated_by,
            },
        })
    }
}

/// SQL for the key of the memory that has this id, or has it as an alias.
pub(crate) fn key_of_id(id: &str) -> String {
    format!(
        "COALESCE((SELECT id FROM memories WHERE public_id = {id}), (SELECT memory_id FROM aliases WHERE public_id = {id}))"
    )
}
