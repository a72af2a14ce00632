//! The transcripts of Claude Code and Codex: what was said, without tool calls or injected text.

use std::collections::HashSet;

use lorekeep_types::export::Home;

use super::Conversation;
use crate::input::rows::{Row, json_lines};
use crate::{Haul, Result};

fn is_of_codex(row: &Row) -> bool {
    row.is("type", "session_meta")
}

pub(crate) fn is_one(text: &str) -> bool {
    json_lines(text)
        .take(50)
        .flat_map(|(_, row)| row)
        .any(|row| is_of_codex(&row) || row.has("type") && row.has("sessionId"))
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
    fn is_a_twin(&mut self, sort: String, text: &str) -> bool {
        let is_a_twin = self.unpaired.take().is_some_and(|(earlier_sort, earlier)| {
            let author = |sort: &str| sort.replace('_', "").to_lowercase();
            earlier == text && earlier_sort != sort && author(&earlier_sort) == author(&sort)
        });
        self.unpaired = (!is_a_twin).then(|| (sort, text.to_owned()));
        is_a_twin
    }
}

pub(crate) fn read(text: &str, haul: &mut Haul) -> Result<()> {
    let (mut conversation, mut seen) = (None, Seen::default());
    for (line, row) in json_lines(text) {
        if let Err(why) = row.and_then(|row| turn(haul, &row, &mut conversation, &mut seen)) {
            haul.pass_over(&format!("line {line}"), &why);
        }
    }
    Ok(())
}

/// A conversation belongs to the folder in which it began.
fn begin(
    haul: &mut Haul,
    source: &'static str,
    thread: Option<String>,
    folder: Option<String>,
) -> Conversation {
    Conversation { thread, source, home: home_of(haul, folder.as_deref()), title: None }
}

/// For what an agent did in a folder.
pub(super) fn home_of(haul: &mut Haul, folder: Option<&str>) -> Home {
    match folder.filter(|_| haul.options.project.is_none()) {
        // A home folder as a project would take in every folder below it.
        Some(folder) if !is_a_home(folder) => haul.places.of_folder(folder).0,
        _ => haul.default_home(),
    }
}

fn is_a_home(folder: &str) -> bool {
    let folder = lorekeep_types::path::normal(folder);
    matches!(folder.split('/').skip(1).collect::<Vec<_>>()[..], ["root"] | ["home" | "Users", _])
}

fn turn(
    haul: &mut Haul,
    row: &Row,
    conversation: &mut Option<Conversation>,
    seen: &mut Seen,
) -> Result<()> {
    let (payload, sort) = (row.inner("payload"), row.text("type").unwrap_or_default());
    let (author, text) = match sort.as_str() {
        "session_meta" => {
            haul.formats.insert("Codex");
            conversation.get_or_insert_with(|| {
                begin(haul, "codex", payload.text("id"), payload.text("cwd"))
            });
            return Ok(());
        }
        "event_msg" => {
            let item =
                if payload.is("type", "item_completed") { payload.inner("item") } else { payload };
            let text = item.verbatim("message").map_or_else(|| blocks_of(&item), str::to_owned);
            let sort = item.text("type").unwrap_or_default();
            let author = match sort.as_str() {
                "UserMessage" | "user_message" => "user",
                "AgentMessage" | "agent_message" => "assistant",
                _ => return Ok(()),
            };
            if seen.is_a_twin(sort, &text) {
                return Ok(());
            }
            (Some(author), text)
        }
        "user" | "assistant"
            if !["isMeta", "isSidechain", "isApiErrorMessage"]
                .iter()
                .any(|flag| row.flag(flag)) =>
        {
            haul.formats.insert("Claude Code");
            conversation.get_or_insert_with(|| {
                begin(haul, "claude-code", row.text("sessionId"), row.text("cwd"))
            });
            let text = blocks_of(&row.inner("message"));
            if row.text("uuid").is_some_and(|id| !seen.ids.insert(format!("{id} {text}"))) {
                return Ok(());
            }
            (Some(sort.as_str()).filter(|_| !row.flag("isCompactSummary")), text)
        }
        _ => return Ok(()),
    };
    conversation.as_ref().ok_or("it comes before the session's own line")?.add(
        haul,
        author,
        &text,
        row.time("timestamp")?,
    )
}

/// The text of a message whose `content` is a string or a list of blocks.
pub(super) fn blocks_of(message: &Row) -> String {
    if let Some(text) = message.0.get("content").and_then(|content| content.as_str()) {
        return text.to_owned();
    }
    let blocks = message.rows("content");
    let texts = blocks
        .iter()
        .filter(|block| block.text("type").is_some_and(|sort| sort.eq_ignore_ascii_case("text")));
    let texts = texts.filter_map(|block| block.verbatim("text"));
    texts.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
