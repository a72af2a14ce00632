//! Claude Code's transcripts: what was said on the branch that was kept, without tool calls or injected text.

use std::collections::HashSet;

use serde_json::json;

use super::branches::{Parent, Tree};
use super::conversation::{Conversation, Turn, blocks_of};
use super::importer::{Importer, Log};
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::json::json_lines;
use crate::input::rows::Row;
use crate::recalled::original_text;

pub(super) const TRANSCRIPT: Importer = Importer::Log(is_transcript, read);

/// Claude Code sets these on rows that are no part of the conversation.
const NOT_SAID: [&str; 2] = ["isMeta", "isApiErrorMessage"];
/// It writes a line that starts with one of these in the user's name.
const NOTICES: [&str; 5] = [
    "[Request interrupted",
    "[This turn ended before",
    "[Agent call interrupted",
    "[Tool call interrupted",
    "[Tool call did not complete",
];

fn is_transcript(start: &str) -> bool {
    let mut rows = json_lines(start).take(50).flat_map(|(_, row)| row);
    rows.any(|row| row.has("type") && row.has("sessionId"))
}

#[derive(Default)]
struct Transcript {
    conversation: Option<Conversation>,
    tree: Tree,
    /// The kept branch ends at this index.
    leaf: usize,
    /// Each has its index in the tree.
    turns: Vec<(usize, Turn)>,
    /// These tell a message that was logged twice from one that was said twice.
    seen: HashSet<(String, String)>,
    has_sidechain: bool,
}

fn read(log: Log<'_>, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Claude Code");
    let mut transcript = Transcript::default();
    for (line, row) in log {
        if let Err(why) = row.and_then(|row| transcript.add(batch, &row)) {
            batch.read_row(format!("line {line}"), |_| Err(why));
        }
    }
    let Transcript { conversation, tree, leaf, turns, has_sidechain, .. } = transcript;
    let is_abandoned = tree.abandoned(leaf);
    let kept = turns.into_iter().filter(|(index, _)| !is_abandoned[*index]).map(|(_, turn)| turn);
    match conversation {
        Some(conversation) => conversation.add_turns(batch, kept),
        None if has_sidechain => batch.skip("it is a subagent's transcript"),
        None => Ok(()),
    }
}

impl Transcript {
    fn add(&mut self, batch: &mut ImportBatch, row: &Row) -> Result<()> {
        if row.flag("isSidechain") {
            self.has_sidechain = true;
            return Ok(());
        }
        if row.is("type", "last-prompt") && row.flag("rewound") {
            self.leaf = row
                .text("leafUuid")
                .map_or(Some(0), |id| self.tree.index_of(&id))
                .unwrap_or(self.leaf);
        }
        let (id, said) = (row.text("uuid"), said_in(row));
        if id.is_none() && said.is_none() {
            return Ok(());
        }
        let is_a_prompt = matches!(said, Some((Some("user"), _))) && row.is("type", "user");
        let is_new = id.as_ref().is_none_or(|id| self.tree.index_of(id).is_none());
        let index = self.tree.add(id.clone(), parent_of(row), is_a_prompt);
        let Some((author, text)) = said else { return Ok(()) };
        if is_new {
            self.leaf = index;
        }
        self.conversation.get_or_insert_with(|| {
            Conversation::in_folder(batch, "claude-code", row.text("sessionId"), row.text("cwd"))
        });
        let id = row.inner("attachment").text("source_uuid").or(id);
        if id.is_none_or(|id| self.seen.insert((id, text.clone()))) {
            self.turns.push((index, Turn { author, text, at: row.time("timestamp")? }));
        }
        Ok(())
    }
}

/// A compaction starts a new chain, which names the old one as its logical parent.
fn parent_of(row: &Row) -> Parent {
    let follows_a_compaction =
        row.is("subtype", "compact_boundary") || row.flag("isCompactSummary");
    match row.first_text(&["parentUuid", "logicalParentUuid"]) {
        Some(id) => Parent::Id(id),
        None if row.has("parentUuid") && !follows_a_compaction => Parent::Root,
        None => Parent::Unknown,
    }
}

/// Returns the author and the text. A summary has no author.
fn said_in(row: &Row) -> Option<(Option<&'static str>, String)> {
    let is_typed = |row: &Row| {
        !row.flag("isMeta") && row.inner("origin").text("kind").is_none_or(|kind| kind == "human")
    };
    let (author, message) = match row.verbatim("type")? {
        _ if NOT_SAID.iter().any(|flag| row.flag(flag)) => return None,
        "user" if row.flag("isCompactSummary") => (None, row.inner("message")),
        "user" if is_typed(row) => (Some("user"), row.inner("message")),
        "assistant" => (Some("assistant"), row.inner("message")),
        // What is typed while the agent works has no row of its own.
        "attachment" => {
            let mut queued = row.inner("attachment");
            let is_a_prompt = queued.is("type", "queued_command")
                && queued.text("commandMode").is_none_or(|mode| mode == "prompt");
            let prompt = queued.0.remove("prompt").filter(|_| is_a_prompt && is_typed(&queued))?;
            (Some("user"), Row::from(json!({"content": prompt})))
        }
        _ => return None,
    };
    let text = blocks_of(&message);
    let is_a_notice =
        |line: &&str| line.ends_with(']') && NOTICES.iter().any(|start| line.starts_with(start));
    let is_made_up = message.is("model", "<synthetic>");
    let text = text.split('\n').filter(|line| !is_a_notice(line)).collect::<Vec<_>>().join("\n");
    original_text(&text).filter(|_| !is_made_up).map(|_| (author, text))
}
