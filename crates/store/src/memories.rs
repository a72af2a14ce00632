//! Memories and their versions. Each write here also keeps their labels and chunks in step.

use jiff::Timestamp;
use lorekeep_search::{Chunk, ChunkKey, MemoryKey, Place};
use lorekeep_types::{Choice, Kind, Memory, MemoryId, Text};

use crate::codec::LookupKey;
use crate::sql::{Row, in_projects, is_among, params};
use crate::{Label, ProjectKey, Reader, Result, StoreError, Writer};

/// A memory with the keys by which the store knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub key: MemoryKey,
    pub project: ProjectKey,
    pub place: Option<Place>,
    /// `at`, or that of its latest repeat.
    pub asserted_at: Timestamp,
    pub memory: Memory,
}

/// What makes two saves in one project the same memory.
#[derive(Debug, Clone, Copy)]
pub struct RepeatKey(LookupKey);

pub struct NewMemory<'a> {
    pub memory: Memory,
    pub project: ProjectKey,
    pub repeat_key: RepeatKey,
    pub chunks: &'a [Chunk],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectTally {
    pub project: ProjectKey,
    pub live: u64,
    pub trashed: u64,
}

const SELECT: &str =
    "SELECT m.id, m.project_id, m.thread_id, m.position, m.asserted_at, m.public_id,
    m.kind, m.scope, p.name, m.content, m.fields, m.pinned, m.importance, m.tier, m.version, m.at,
    m.created_at, m.updated_at, m.deleted_at, m.delete_reason
    FROM memories m JOIN projects p ON p.id = m.project_id";

impl Reader<'_> {
    /// Also finds one in the trash.
    pub fn memory(&self, id: &MemoryId) -> Result<Option<Record>> {
        let sql = format!("{SELECT} WHERE m.public_id = ?1");
        self.sql.optional(&sql, params![id.as_str()], |row| self.read_record(row))
    }

    /// In no particular order.
    pub fn memories(&self, keys: impl IntoIterator<Item = MemoryKey>) -> Result<Vec<Record>> {
        let sql = format!("{SELECT} WHERE {}", is_among("m.id", keys.into_iter().map(|key| key.0)));
        self.sql.all(&sql, &[], |row| self.read_record(row))
    }

    /// `stated_at` is the time that the caller gave, if any: a resent message has the same.
    pub fn repeat_key(&self, kind: Kind, text: &Text, stated_at: Option<Timestamp>) -> RepeatKey {
        let at = stated_at.map(|at| at.to_string());
        let mut parts =
            vec!["repeat", kind.name(), text.title.as_deref().unwrap_or_default(), &text.content];
        if kind == Kind::Message {
            parts.extend(
                [&text.thread, &text.author, &at].map(|part| part.as_deref().unwrap_or_default()),
            );
        }
        // The same thing on another day is another event.
        if kind == Kind::Event {
            parts.extend(at.as_deref());
        }
        RepeatKey(self.codec.key(&parts))
    }

    pub fn repeat_of(&self, key: RepeatKey, project: ProjectKey) -> Result<Option<Record>> {
        let sql = format!(
            "{SELECT} WHERE m.repeat_key = ?1 AND m.project_id = ?2 AND m.deleted_at IS NULL"
        );
        self.sql.optional(&sql, params![&key.0, project.0], |row| self.read_record(row))
    }

    pub fn tally(&self, projects: Option<&[ProjectKey]>) -> Result<Vec<ProjectTally>> {
        let sql = format!(
            "SELECT project_id, COUNT(*) - COUNT(deleted_at), COUNT(deleted_at) FROM memories
             WHERE {} GROUP BY project_id",
            in_projects("project_id", projects)
        );
        self.sql.all(&sql, &[], |mut row| {
            Ok(ProjectTally {
                project: ProjectKey(row.int()?),
                live: row.int()?,
                trashed: row.int()?,
            })
        })
    }

    fn read_record(&self, mut row: Row<'_>) -> Result<Record> {
        let open_text = |row: &mut Row<'_>| self.codec.open_text(row.blob()?);
        Ok(Record {
            key: MemoryKey(row.int()?),
            project: ProjectKey(row.int()?),
            place: row.place()?,
            asserted_at: row.time()?,
            memory: Memory {
                id: row.text()?.parse().map_err(|_| StoreError::Damaged("an id"))?,
                kind: row.choice()?,
                scope: row.choice()?,
                project: row.nullable(open_text)?,
                text: Text { content: open_text(&mut row)?, ..self.codec.open_json(row.blob()?)? },
                pinned: row.flag()?,
                importance: row.real()?,
                tier: row.choice()?,
                version: row.int()?,
                at: row.time()?,
                created_at: row.time()?,
                updated_at: row.time()?,
                deleted_at: row.nullable(Row::time)?,
                delete_reason: row.nullable(open_text)?,
            },
        })
    }
}

impl Writer<'_> {
    /// Returns the record and the keys of its chunks, in order.
    pub fn insert(&self, new: NewMemory<'_>) -> Result<(Record, Vec<ChunkKey>)> {
        let NewMemory { memory, project, repeat_key, chunks } = new;
        let place =
            memory.text.thread.as_deref().map(|name| self.next_place(project, name)).transpose()?;
        let key = self.sql.one(
            "INSERT INTO memories (public_id, project_id, kind, scope, tier, pinned, importance, version, at,
                asserted_at, created_at, updated_at, thread_id, position, repeat_key, fields, content)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16) RETURNING id",
            params![
                memory.id.as_str(),
                project.0,
                memory.kind.name(),
                memory.scope.name(),
                memory.tier.name(),
                memory.pinned,
                memory.importance,
                memory.version,
                memory.at,
                memory.created_at,
                memory.updated_at,
                place.map(|place| place.thread),
                place.map(|place| place.position),
                &repeat_key.0,
                &self.seal_fields(&memory.text)?,
                &self.codec.seal(memory.text.content.as_str()),
            ],
            |mut row| row.int().map(MemoryKey),
        )?;
        let record = Record { key, project, place, asserted_at: memory.at, memory };
        self.add_labels(&record)?;
        let chunks = self.add_chunks(&record, chunks)?;
        Ok((record, chunks))
    }

    /// Makes `next` the current version and keeps `current` as a past one. `next` may differ only
    /// in what a repeat can add. `chunks` replace its own, if given; returns their keys, in order.
    pub fn amend(
        &self,
        current: &Record,
        next: &Record,
        chunks: Option<&[Chunk]>,
    ) -> Result<Vec<ChunkKey>> {
        let (old, new) = (&current.memory, &next.memory);
        self.sql.execute(
            "INSERT INTO past_versions (memory_id, version, recorded_at, memory) VALUES (?1, ?2, ?3, ?4)",
            params![current.key.0, old.version, old.updated_at, &self.codec.seal_json(old)?],
        )?;
        self.sql.execute(
            "UPDATE memories SET pinned = ?2, importance = ?3, version = ?4, updated_at = ?5, fields = ?6
             WHERE id = ?1",
            params![current.key.0, new.pinned, new.importance, new.version, new.updated_at, &self.seal_fields(&new.text)?],
        )?;
        self.sql.execute("DELETE FROM labels WHERE memory_id = ?1", params![current.key.0])?;
        self.add_labels(next)?;
        let Some(chunks) = chunks else { return Ok(Vec::new()) };
        self.retire_chunks(current)?;
        self.add_chunks(next, chunks)
    }

    pub fn reassert(&self, memory: MemoryKey, at: Timestamp) -> Result<()> {
        let sql = "UPDATE memories SET asserted_at = ?2 WHERE id = ?1 AND asserted_at < ?2";
        self.sql.execute(sql, params![memory.0, at])?;
        Ok(())
    }

    pub fn trash(&self, record: &Record, now: Timestamp, reason: Option<&str>) -> Result<()> {
        let reason = reason.map(|reason| self.codec.seal(reason));
        self.sql.execute(
            "UPDATE memories SET deleted_at = ?2, delete_reason = ?3 WHERE id = ?1",
            params![record.key.0, now, reason.as_ref()],
        )?;
        self.cancel_jobs(record.key)?;
        self.retire_chunks(record)
    }

    fn seal_fields(&self, text: &Text) -> Result<Vec<u8>> {
        let mut fields =
            serde_json::to_value(text).map_err(|error| StoreError::Backend(error.to_string()))?;
        if let Some(fields) = fields.as_object_mut() {
            let is_empty = |value: &serde_json::Value| {
                value.is_null()
                    || value.as_array().is_some_and(Vec::is_empty)
                    || value.as_object().is_some_and(|object| object.is_empty())
            };
            fields.retain(|name, value| name != "content" && !is_empty(value));
        }
        self.codec.seal_json(&fields)
    }

    fn add_labels(&self, record: &Record) -> Result<()> {
        let text = &record.memory.text;
        for label in Label::all(&text.tags, &text.metadata) {
            self.sql.execute(
                "INSERT INTO labels (label_key, memory_id) VALUES (?1, ?2) ON CONFLICT DO NOTHING",
                params![&self.codec.label_key(&label), record.key.0],
            )?;
        }
        Ok(())
    }

    fn next_place(&self, project: ProjectKey, thread: &str) -> Result<Place> {
        self.sql.one(
            "INSERT INTO threads (project_id, name_key, messages) VALUES (?1, ?2, 1)
             ON CONFLICT (project_id, name_key) DO UPDATE SET messages = threads.messages + 1
             RETURNING id, messages - 1",
            params![project.0, &self.codec.key(&["thread", thread])],
            |mut row| Ok(Place { thread: row.int()?, position: row.int()? }),
        )
    }
}
