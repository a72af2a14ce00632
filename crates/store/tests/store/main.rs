#![allow(clippy::unwrap_used)]

mod index;
mod jobs;
mod opening;

use jiff::Timestamp;
use lorekeep_search::{ChunkKey, chunks};
use lorekeep_store::{NewMemory, ProjectKey, Record, Result, Store, Writer};
use lorekeep_types::{Kind, Memory, MemoryId, Scope, Text, Tier};
use tempfile::TempDir;

fn open(dir: &TempDir) -> Result<Store> {
    Store::open_sqlite(&dir.path().join("test.db"))
}

fn second(number: i64) -> Timestamp {
    Timestamp::from_second(number).unwrap()
}

fn insert(writer: &Writer<'_>, number: u64, content: &str) -> Result<(Record, Vec<ChunkKey>)> {
    let text = Text { content: content.into(), ..Text::default() };
    let (chunks, repeat_key) = (chunks(&text), writer.repeat_key(Kind::Fact, &text, None));
    let memory = Memory {
        id: MemoryId::from_random(number),
        kind: Kind::Fact,
        scope: Scope::Global,
        project: None,
        text,
        pinned: false,
        importance: 0.5,
        tier: Tier::Working,
        version: 1,
        at: second(1),
        created_at: second(1),
        updated_at: second(1),
        deleted_at: None,
        delete_reason: None,
    };
    writer.insert(NewMemory { memory, project: ProjectKey::GLOBAL, repeat_key, chunks: &chunks })
}
