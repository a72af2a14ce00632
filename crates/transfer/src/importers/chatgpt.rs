//! The conversations of a ChatGPT data export.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;

use super::conversation::Conversation;
use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::Row;

pub(super) const CONVERSATION: Importer =
    Importer::Items("conversation", |row| row.has("mapping"), read);

/// Messages form a tree. The branch that was last on screen is the conversation.
fn read(row: &Row, batch: &mut ImportBatch) -> Result<()> {
    batch.found("ChatGPT");
    let nodes = row.inner("mapping");
    let last = row
        .text("current_node")
        .filter(|id| nodes.has(id))
        .or_else(|| nodes.0.keys().next_back().cloned());
    let branch = std::iter::successors(last.map(|id| nodes.inner(&id)), |node| {
        Some(nodes.inner(&node.text("parent")?))
    });
    let messages: Vec<_> = branch.take(nodes.0.len()).map(|node| node.inner("message")).collect();
    let thread = row.first_text(&["conversation_id", "id", "create_time"]);
    let conversation = Conversation::in_app(batch, "chatgpt", thread, row.text("title"));
    let mut at = row.time("create_time").unwrap_or_default();
    for message in messages.iter().rev() {
        let role = message.inner("author").text("role").unwrap_or_default();
        let is_shown = !message.inner("metadata").flag("is_visually_hidden_from_conversation")
            && message.text("recipient").is_none_or(|to| to == "all");
        if matches!(role.as_str(), "user" | "assistant") && is_shown {
            at = message.time("create_time").unwrap_or_default().or(at);
            let parts = message.inner("content").json("parts");
            let text = parts.as_array().into_iter().flatten().filter_map(text_of).join("\n");
            conversation.add(batch, Some(&role), &without_marks(&text), at)?;
        }
    }
    Ok(())
}

fn text_of(part: &Value) -> Option<&str> {
    if part["content_type"] == "audio_transcription" { &part["text"] } else { part }.as_str()
}

/// The app turns these marks into links and cards. Only an entity's name and a link's title are words of the text.
fn without_marks(text: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let widget =
            r" ?\x{E200}([^\x{E200}\x{E201}\n]*)\x{E201}|\x{E200}[a-z_]*(?:\x{E202}[0-9a-z]*)*";
        Regex::new(&format!(r"{widget}|[\x{{E201}}-\x{{E206}}]|【[^【】†]*†[^【】]*】"))
            .expect("the pattern is sound")
    });
    let shown = |found: &Captures<'_>| {
        let mut parts = found.get(1)?.as_str().split('\u{E202}');
        let words = match (parts.next()?, parts.next()?) {
            ("entity", entity) => match serde_json::from_str::<Value>(entity) {
                Ok(list) if list.is_array() => list[1].as_str()?.to_owned(),
                _ => entity.to_owned(),
            },
            ("url" | "link_title", title) => title.to_owned(),
            _ => return None,
        };
        Some(if found[0].starts_with(' ') { format!(" {words}") } else { words })
    };
    MARK.replace_all(text, |found: &Captures<'_>| shown(found).unwrap_or_default()).into_owned()
}
