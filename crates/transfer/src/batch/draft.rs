//! A memory that an importer is still filling in.

use jiff::Timestamp;
use lorekeep_types::export::{Hints, Home};
use lorekeep_types::{Memory, former};

#[derive(Clone)]
pub(crate) struct Draft {
    pub(crate) memory: Memory,
    pub(crate) home: Home,
    /// Whether its time is one that the record itself gave.
    pub(crate) is_dated: bool,
    pub(crate) used_at: Option<Timestamp>,
    pub(crate) uses: u32,
    pub(crate) claims: Vec<lorekeep_types::Claim>,
    pub(crate) hints: Hints,
}

impl Draft {
    /// Makes the old id lead to this memory, and keeps it for the old product's tools to show.
    pub(crate) fn set_former_id(&mut self, id: &str) {
        self.memory.id = former::memory_id(id);
        self.memory.text.metadata.insert(former::ID.to_owned(), id.into());
    }

    pub(crate) fn set_times(&mut self, created: Option<Timestamp>, updated: Option<Timestamp>) {
        self.is_dated |= created.or(updated).is_some();
        let created = created.or(updated).unwrap_or(self.memory.at);
        (self.memory.at, self.memory.created_at) = (created, created);
        self.memory.updated_at = updated.unwrap_or(created).max(created);
    }
}
