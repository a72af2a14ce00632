//! Notes, conversations and plain tables.

pub(crate) mod chats;
pub(crate) mod claude_code;
pub(crate) mod markdown;
pub(crate) mod plain;
pub(crate) mod transcripts;

use jiff::Timestamp;
use lorekeep_types::export::Home;
use lorekeep_types::{Kind, derived_id, limits};

use crate::haul::Draft;
use crate::{Haul, Result, said_by_itself};

struct Conversation {
    thread: Option<String>,
    source: &'static str,
    home: Home,
    title: Option<String>,
}

impl Conversation {
    /// With no author, it is a summary of what went before.
    fn add(
        &self,
        haul: &mut Haul,
        author: Option<&str>,
        text: &str,
        at: Option<Timestamp>,
    ) -> Result<()> {
        let Some(said) = said_by_itself(text) else { return Ok(()) };
        let mut draft = Draft { home: self.home.clone(), ..haul.draft(said) };
        draft.dated(at, None);
        draft.memory.kind = if author.is_some() { Kind::Message } else { Kind::Checkpoint };
        let text = &mut draft.memory.text;
        (text.author, text.thread, text.source) =
            (author.map(str::to_owned), self.thread.clone(), Some(self.source.to_owned()));
        text.metadata.extend(
            self.title
                .as_deref()
                .map(|title| (derived_id::CONVERSATION.to_owned(), shortened(title).into())),
        );
        haul.add_in_parts(draft)
    }
}

/// To fit a title.
fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(limits::TITLE_BYTES)].to_owned()
}
