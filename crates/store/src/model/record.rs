//! A memory as the store holds it.

use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::Place;
use lorekeep_types::Memory;

use super::keys::ProjectKey;

/// One version of a memory, with the keys by which the store knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub key: MemoryKey,
    pub project: ProjectKey,
    pub place: Option<Place>,
    /// When it was last repeated or reworded. Until then, this is the memory's `at`.
    pub asserted_at: Timestamp,
    pub memory: Memory,
}

/// A memory as it was when a bulk change selected it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SelectedMemory {
    pub key: MemoryKey,
    pub version: u32,
    pub project: ProjectKey,
    pub is_in_trash: bool,
}

impl From<&Record> for SelectedMemory {
    fn from(Record { key, project, memory, .. }: &Record) -> Self {
        let is_in_trash = memory.deleted_at.is_some();
        Self { key: *key, version: memory.version, project: *project, is_in_trash }
    }
}
