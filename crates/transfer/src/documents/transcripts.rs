//! The transcripts of Claude Code and Codex: what was said, without tool calls or injected text.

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

pub(crate) fn read(text: &str, haul: &mut Haul) -> Result<()> {
    let mut conversation = None;
    for (line, row) in json_lines(text) {
        if let Err(why) = row.and_then(|row| turn(haul, &row, &mut conversation)) {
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
    let home = match folder.filter(|_| haul.options.project.is_none()) {
        // A home folder as a project would take in every folder below it.
        Some(folder) if !is_a_home(&folder) => haul.places.of_folder(&folder).0,
        _ => haul.default_home(),
    };
    Conversation { thread, source, home, title: None }
}

fn is_a_home(folder: &str) -> bool {
    let folder = lorekeep_types::path::normal(folder);
    matches!(folder.split('/').skip(1).collect::<Vec<_>>()[..], ["root"] | ["home" | "Users", _])
}

fn turn(haul: &mut Haul, row: &Row, conversation: &mut Option<Conversation>) -> Result<()> {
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
            let text = item.text("message").unwrap_or_else(|| blocks_of(&item));
            match item.text("type").as_deref() {
                Some("UserMessage" | "user_message") => (Some("user"), text),
                Some("AgentMessage" | "agent_message") => (Some("assistant"), text),
                _ => return Ok(()),
            }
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
            (
                Some(sort.as_str()).filter(|_| !row.flag("isCompactSummary")),
                blocks_of(&row.inner("message")),
            )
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
    texts.filter_map(|block| block.text("text")).collect::<Vec<_>>().join("\n")
}
