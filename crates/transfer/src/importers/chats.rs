//! The `conversations.json` of a ChatGPT or a Claude data export.

use itertools::Itertools;
use serde_json::Value;

use super::conversation::Conversation;
use super::importer::Importer;
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::Row;

pub(super) const CONVERSATIONS: Importer =
    Importer::Rows(|row| row.has("mapping") || row.has("chat_messages"), read);

fn read(conversations: Vec<Row>, batch: &mut ImportBatch) -> Result<()> {
    batch.read_rows("conversation", &conversations, |batch, row| {
        if row.has("mapping") { chatgpt(batch, row) } else { claude(batch, row) }
    });
    Ok(())
}

/// Messages form a tree. The branch that was last on screen is the conversation.
fn chatgpt(batch: &mut ImportBatch, row: &Row) -> Result<()> {
    batch.formats.insert("ChatGPT");
    let nodes = row.inner("mapping");
    let last = row.text("current_node").or_else(|| nodes.0.keys().next_back().cloned());
    let branch = std::iter::successors(last.map(|id| nodes.inner(&id)), |node| {
        Some(nodes.inner(&node.text("parent")?))
    });
    let messages: Vec<_> = branch.take(nodes.0.len()).map(|node| node.inner("message")).collect();
    let thread = row.text("conversation_id").or(row.text("id")).or(row.text("create_time"));
    let (home, title) = (batch.default_home(), row.text("title"));
    let conversation = Conversation { thread, source: "chatgpt", home, title };
    let mut at = row.time("create_time")?;
    for message in messages.iter().rev() {
        let role = message.inner("author").text("role").unwrap_or_default();
        let is_shown = !message.inner("metadata").flag("is_visually_hidden_from_conversation")
            && message.text("recipient").is_none_or(|to| to == "all");
        if matches!(role.as_str(), "user" | "assistant") && is_shown {
            at = message.time("create_time")?.or(at);
            let parts = message.inner("content").json("parts");
            let text = parts.as_array().into_iter().flatten().filter_map(Value::as_str).join("\n");
            conversation.add(batch, Some(&role), &text, at)?;
        }
    }
    Ok(())
}

fn claude(batch: &mut ImportBatch, row: &Row) -> Result<()> {
    batch.formats.insert("Claude");
    let (home, title) = (batch.default_home(), row.text("name"));
    let conversation = Conversation { thread: row.text("uuid"), source: "claude", home, title };
    row.rows("chat_messages").iter().try_for_each(|message| {
        let author = if message.is("sender", "human") { "user" } else { "assistant" };
        let blocks = super::transcripts::blocks_of(message);
        let text = message.verbatim("text").filter(|_| blocks.is_empty()).unwrap_or(&blocks);
        conversation.add(batch, Some(author), text, message.time("created_at")?)
    })
}
