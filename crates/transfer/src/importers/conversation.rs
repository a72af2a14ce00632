//! Adds the messages of a conversation, whichever program logged it.

use jiff::Timestamp;
use lorekeep_types::export::Home;
use lorekeep_types::{Kind, derived_id, limits};

use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::recalled::original_text;

pub(super) struct Conversation {
    pub(super) thread: Option<String>,
    pub(super) source: &'static str,
    pub(super) home: Home,
    pub(super) title: Option<String>,
}

impl Conversation {
    /// With no author, it is a summary of what went before.
    pub(super) fn add(
        &self,
        batch: &mut ImportBatch,
        author: Option<&str>,
        text: &str,
        at: Option<Timestamp>,
    ) -> Result<()> {
        let Some(said) = original_text(text) else { return Ok(()) };
        let mut draft = Draft { home: self.home.clone(), ..batch.draft(said) };
        draft.set_times(at, None);
        draft.memory.kind = if author.is_some() { Kind::Message } else { Kind::Checkpoint };
        let text = &mut draft.memory.text;
        (text.author, text.thread, text.source) =
            (author.map(str::to_owned), self.thread.clone(), Some(self.source.to_owned()));
        if let Some(title) = &self.title {
            text.metadata.insert(derived_id::CONVERSATION.to_owned(), shortened(title).into());
        }
        batch.add_in_parts(draft)
    }
}

/// Cuts a text to the length of a title.
pub(super) fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(limits::TITLE_BYTES)].to_owned()
}
