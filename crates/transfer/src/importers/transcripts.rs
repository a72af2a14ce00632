//! The transcripts of Claude Code and Codex: what was said, without tool calls or injected text.

use std::collections::HashSet;

use itertools::Itertools;
use lorekeep_types::export::Home;

use super::conversation::Conversation;
use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::{Row, json_lines};

pub(super) const TRANSCRIPT: Importer = Importer::JsonLines(|_, text| is_transcript(text), read);

/// Claude Code sets these on rows that are no part of the conversation.
const NOT_SAID: [&str; 3] = ["isMeta", "isSidechain", "isApiErrorMessage"];

fn is_transcript(text: &str) -> bool {
    let mut rows = json_lines(text).take(50).flat_map(|(_, row)| row);
    rows.any(|row| row.is("type", "session_meta") || row.has("type") && row.has("sessionId"))
}

/// Tells a message that was logged twice from one that was said twice.
#[derive(Default)]
struct Seen {
    /// Claude Code's id of each row, with its text.
    ids: HashSet<String>,
    /// Codex's last message and the type of its event, unless it has had its twin of the other type.
    unpaired: Option<(String, String)>,
}

impl Seen {
    fn is_duplicate(&mut self, type_name: String, text: &str) -> bool {
        let is_duplicate = self.unpaired.take().is_some_and(|(earlier_type, earlier)| {
            let author = |type_name: &str| type_name.replace('_', "").to_lowercase();
            earlier == text
                && earlier_type != type_name
                && author(&earlier_type) == author(&type_name)
        });
        self.unpaired = (!is_duplicate).then(|| (type_name, text.to_owned()));
        is_duplicate
    }
}

fn read(text: &str, batch: &mut ImportBatch) -> Result<()> {
    let (mut conversation, mut seen) = (None, Seen::default());
    for (line, row) in json_lines(text) {
        if let Err(why) = row.and_then(|row| turn(batch, &row, &mut conversation, &mut seen)) {
            batch.skip(&format!("line {line}"), &why);
        }
    }
    Ok(())
}

/// A conversation belongs to the folder in which it began.
fn begin(
    batch: &mut ImportBatch,
    source: &'static str,
    thread: Option<String>,
    folder: Option<String>,
) -> Conversation {
    Conversation { thread, source, home: home_of(batch, folder.as_deref()), title: None }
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

fn turn(
    batch: &mut ImportBatch,
    row: &Row,
    conversation: &mut Option<Conversation>,
    seen: &mut Seen,
) -> Result<()> {
    let (payload, type_name) = (row.inner("payload"), row.text("type").unwrap_or_default());
    let (author, text) = match type_name.as_str() {
        "session_meta" => {
            batch.formats.insert("Codex");
            conversation.get_or_insert_with(|| {
                begin(batch, "codex", payload.text("id"), payload.text("cwd"))
            });
            return Ok(());
        }
        "event_msg" => {
            let item =
                if payload.is("type", "item_completed") { payload.inner("item") } else { payload };
            let text = item.verbatim("message").map_or_else(|| blocks_of(&item), str::to_owned);
            let type_name = item.text("type").unwrap_or_default();
            let author = match type_name.as_str() {
                "UserMessage" | "user_message" => "user",
                "AgentMessage" | "agent_message" => "assistant",
                _ => return Ok(()),
            };
            if seen.is_duplicate(type_name, &text) {
                return Ok(());
            }
            (Some(author), text)
        }
        "user" | "assistant" if !NOT_SAID.iter().any(|flag| row.flag(flag)) => {
            batch.formats.insert("Claude Code");
            conversation.get_or_insert_with(|| {
                begin(batch, "claude-code", row.text("sessionId"), row.text("cwd"))
            });
            let text = blocks_of(&row.inner("message"));
            if row.text("uuid").is_some_and(|id| !seen.ids.insert(format!("{id} {text}"))) {
                return Ok(());
            }
            (Some(type_name.as_str()).filter(|_| !row.flag("isCompactSummary")), text)
        }
        _ => return Ok(()),
    };
    let conversation = conversation.as_ref().ok_or("it comes before the session's own line")?;
    conversation.add(batch, author, &text, row.time("timestamp")?)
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
