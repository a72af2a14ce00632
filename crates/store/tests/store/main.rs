#![allow(clippy::unwrap_used)]

mod copy;
mod index;
mod jobs;
mod locks;
mod opening;
mod postgres;
mod prepare;
mod term_keys;

use jiff::Timestamp;
use lorekeep_search::keys::ChunkKey;
use lorekeep_store::{PreparedText, ProjectKey, Record, Result, Store, Writer};
use lorekeep_testkit::TestDatabase;
use lorekeep_types::{Memory, MemoryId, Text};

fn open(database: &TestDatabase) -> Result<Store> {
    Store::open(&database.location(), None)
}

fn second(number: i64) -> Timestamp {
    Timestamp::from_second(number).unwrap()
}

fn memory(number: u64, content: &str) -> Memory {
    let text = Text { content: content.into(), ..Text::default() };
    Memory::new(MemoryId::from_random(number), text, second(1))
}

fn insert(writer: &Writer<'_>, number: u64, content: &str) -> Result<(Record, Vec<ChunkKey>)> {
    let (record, chunks) =
        writer.insert(memory(number, content), ProjectKey::GLOBAL, &PreparedText::UNDER_LOCK)?;
    Ok((record, chunks.unwrap_or_default()))
}
