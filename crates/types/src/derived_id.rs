//! The ids of imported records that bring none. They are made of what a record says, so that a second
//! import finds it. Stores hold these ids, so neither recipe may ever change.

use serde_json::json;

use crate::{Kind, Memory, MemoryId, Object, former};

/// In an imported message's metadata: the title of its conversation.
pub const CONVERSATION: &str = "conversation";

/// `is_dated` is whether the record itself gave its time. `earlier` counts the messages before it in
/// its file that it cannot otherwise be told from.
pub fn of(memory: &Memory, is_dated: bool, earlier: u32) -> MemoryId {
    let (text, by) = (&memory.text, &memory.created_by);
    let mut key = json!([
        [memory.project.as_deref().map(str::to_lowercase), memory.kind, memory.scope, text.path],
        [text.title, text.content, text.tags, text.keywords, text.about],
        [own_metadata(memory), text.details],
        [text.author, text.thread, text.source, by.user, by.device],
        [is_dated.then_some(memory.at), memory.expires, memory.pinned, memory.importance, earlier],
    ]);
    key.sort_all_objects();
    former::memory_id(&key.to_string())
}

/// The id that the first release gave it, which records that differ could share.
pub fn in_the_first_release(memory: &Memory, is_dated: bool) -> MemoryId {
    let (text, project) = (&memory.text, memory.project.as_deref().map(str::to_lowercase));
    let at = (is_dated && matches!(memory.kind, Kind::Message | Kind::Event)).then_some(memory.at);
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

/// A conversation that is renamed keeps its messages, so its title is no part of them.
pub fn own_metadata(memory: &Memory) -> Object {
    let mut metadata = memory.text.metadata.clone();
    if memory.text.thread.is_some() && matches!(memory.kind, Kind::Message | Kind::Checkpoint) {
        metadata.shift_remove(CONVERSATION);
    }
    metadata
}
