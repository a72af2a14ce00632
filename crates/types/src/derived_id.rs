//! The ids of imported records that bring none. They are made of what a record says, so that a second
//! import finds it. Stores hold these ids, so neither recipe may ever change.

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::ids::bits_of;
use crate::{Kind, Memory, MemoryId, Object, former};

/// An imported message's metadata has the title of its conversation under this key.
pub const CONVERSATION: &str = "conversation";

/// What goes into an id besides the memory's own fields.
#[derive(Debug, Clone, Copy)]
pub struct IdInputs<'a> {
    pub project: Option<&'a str>,
    /// Whether the record itself gave its time.
    pub is_dated: bool,
    /// How many messages before it in its file cannot otherwise be told from it.
    pub earlier: u32,
}

impl<'a> IdInputs<'a> {
    /// Finds the inputs that made a memory's id. There are none if the record brought its own id.
    pub fn of(memory: &'a Memory) -> Option<Self> {
        let own = bits_of(memory.id.as_str())?;
        [true, false].into_iter().find_map(|is_dated| {
            let first = Self { project: memory.project.as_deref(), is_dated, earlier: 0 };
            let earlier = own.checked_sub(bits_of(first.id(memory).as_str())?)?;
            Some(Self { earlier: earlier.try_into().ok()?, ..first })
        })
    }

    pub fn id(self, memory: &Memory) -> MemoryId {
        let (text, by) = (&memory.text, &memory.created_by);
        let mut key = json!([
            [self.project.map(str::to_lowercase), memory.kind, memory.scope, text.path],
            [text.title, text.content, text.tags, text.keywords, text.about],
            [own_metadata(memory), text.details],
            [text.author, text.thread, text.source, by.user, by.device],
            [self.is_dated.then_some(memory.at), memory.expires, memory.pinned, memory.importance],
        ]);
        key.sort_all_objects();
        // The count is added, so that it can be read back.
        MemoryId::from_random(xxh3_64(key.to_string().as_bytes()).wrapping_add(self.earlier.into()))
    }

    /// The id that the first release gave, which records that differ could share.
    pub fn id_in_the_first_release(self, memory: &Memory) -> MemoryId {
        let (text, project) = (&memory.text, self.project.map(str::to_lowercase));
        let has_its_time = self.is_dated && matches!(memory.kind, Kind::Message | Kind::Event);
        let at = has_its_time.then_some(memory.at);
        let key = json!([
            project,
            memory.kind,
            text.title,
            text.content,
            text.path,
            text.thread,
            text.author,
            at
        ]);
        former::memory_id(&key.to_string())
    }
}

/// A conversation that is renamed keeps its messages, so its title is no part of them.
pub fn own_metadata(memory: &Memory) -> Object {
    let mut metadata = memory.text.metadata.clone();
    if memory.text.thread.is_some() && matches!(memory.kind, Kind::Message | Kind::Checkpoint) {
        metadata.shift_remove(CONVERSATION);
    }
    metadata
}
