//! Adds the messages of a conversation, whichever program logged it.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::export::Home;
use lorekeep_types::{Kind, derived_id, limits};

use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::Row;
use crate::recalled::original_text;

pub(super) struct Conversation {
    pub(super) thread: Option<String>,
    pub(super) source: &'static str,
    pub(super) home: Home,
    pub(super) title: Option<String>,
}

/// A message of a log, which is added once it is known that it was not taken back.
pub(super) struct Turn {
    /// With no author, it is a summary of what went before.
    pub(super) author: Option<&'static str>,
    pub(super) text: String,
    pub(super) at: Option<Timestamp>,
}

impl Conversation {
    /// A conversation with an agent belongs to the folder in which it began.
    pub(super) fn in_folder(
        batch: &mut ImportBatch,
        source: &'static str,
        thread: Option<String>,
        folder: Option<String>,
    ) -> Self {
        Self { thread, source, home: home_of(batch, folder.as_deref()), title: None }
    }

    pub(super) fn in_app(
        batch: &mut ImportBatch,
        source: &'static str,
        thread: Option<String>,
        title: Option<String>,
    ) -> Self {
        // A message is told from its twins within its conversation, so the counts need not pile up.
        batch.file.occurrences.clear();
        Self { thread, source, home: batch.default_home(), title }
    }

    pub(super) fn add_turns(
        &self,
        batch: &mut ImportBatch,
        turns: impl IntoIterator<Item = Turn>,
    ) -> Result<()> {
        turns.into_iter().try_for_each(|turn| {
            self.add(batch, turn.author, &turn.text, turn.at)?;
            batch.send_if_full()
        })
    }
    /// With no author, it is a summary of what went before.
    pub(super) fn add(
        &self,
        batch: &mut ImportBatch,
        author: Option<&str>,
        text: &str,
        at: Option<Timestamp>,
    ) -> Result<()> {
        batch.remark_on_private(text);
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

/// Finds the project for what an agent did in a folder.
pub(super) fn home_of(batch: &mut ImportBatch, folder: Option<&str>) -> Home {
    match folder.filter(|_| batch.options.project.is_none()) {
        // A home folder as a project would take in every folder below it.
        Some(folder) if !is_a_home(folder) => batch.projects.of_folder(folder).0,
        _ => batch.default_home(),
    }
}

fn is_a_home(folder: &str) -> bool {
    let folder = lorekeep_types::path::normal(folder);
    matches!(folder.split('/').skip(1).collect::<Vec<_>>()[..], ["root"] | ["home" | "Users", _])
}

/// The text of a message whose `content` is a string or a list of blocks.
pub(super) fn blocks_of(message: &Row) -> String {
    if let Some(text) = message.verbatim("content") {
        return text.to_owned();
    }
    let blocks = message.rows("content");
    let texts = blocks.iter().filter(|block| {
        block.text("type").is_some_and(|type_name| type_name.eq_ignore_ascii_case("text"))
    });
    let texts = texts.filter_map(|block| block.verbatim("text"));
    texts.filter(|text| !text.trim().is_empty()).join("\n")
}
