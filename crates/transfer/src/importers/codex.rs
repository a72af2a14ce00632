//! Codex's rollouts: what was said and not rolled back, without tool calls or injected text.

use super::conversation::{Conversation, Turn, blocks_of};
use super::importer::{Importer, Log};
use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::json::json_lines;
use crate::input::rows::Row;

pub(super) const ROLLOUT: Importer = Importer::Log(is_rollout, read);

/// In an editor, a prompt starts with one of these, and what was typed follows one of the headings.
const EDITOR_CONTEXTS: [&str; 2] =
    ["# Context from my IDE setup:", "# Files mentioned by the user:"];
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
/// The first line of a summary is addressed to the model.
const SUMMARY_PREFACE: &str = "Another language model started";

fn is_rollout(start: &str) -> bool {
    json_lines(start).take(50).flat_map(|(_, row)| row).any(|row| row.is("type", "session_meta"))
}

#[derive(Default)]
struct Rollout {
    /// A fork repeats its parent's, so the first counts.
    session: Option<Row>,
    turns: Vec<Turn>,
    /// Some versions log each message as two events. This is the type of the last, until it has had its twin.
    unpaired: Option<String>,
}

fn read(log: Log<'_>, batch: &mut ImportBatch) -> Result<()> {
    batch.found("Codex");
    let mut rollout = Rollout::default();
    for (line, row) in log {
        if let Err(why) = row.and_then(|row| rollout.add(&row)) {
            batch.read_row(format!("line {line}"), |_| Err(why));
        }
        if rollout.session.as_ref().is_some_and(|session| session.inner("source").has("subagent")) {
            return batch.skip("it is a subagent's transcript");
        }
    }
    let session = rollout.session.unwrap_or_default();
    Conversation::in_folder(batch, "codex", session.text("id"), session.text("cwd"))
        .add_turns(batch, rollout.turns)
}

impl Rollout {
    fn add(&mut self, row: &Row) -> Result<()> {
        match row.verbatim("type").unwrap_or_default() {
            "session_meta" => drop(self.session.get_or_insert_with(|| row.inner("payload"))),
            "event_msg" => self.add_event(row)?,
            // A summary that the provider made is encrypted, and its message is empty.
            "compacted" => {
                let payload = row.inner("payload");
                let whole = payload.verbatim("message").unwrap_or_default();
                let rest = whole.split_once('\n').filter(|_| whole.starts_with(SUMMARY_PREFACE));
                let text = rest.map_or(whole, |(_, summary)| summary).to_owned();
                self.turns.push(Turn { author: None, text, at: row.time("timestamp")? });
            }
            _ => {}
        }
        Ok(())
    }

    fn add_event(&mut self, row: &Row) -> Result<()> {
        let payload = row.inner("payload");
        let item =
            if payload.is("type", "item_completed") { payload.inner("item") } else { payload };
        let type_name = item.text("type").unwrap_or_default();
        let text = || item.verbatim("message").map_or_else(|| blocks_of(&item), str::to_owned);
        let (author, text) = match type_name.as_str() {
            "UserMessage" | "user_message" => ("user", typed_part(&text()).to_owned()),
            "AgentMessage" | "agent_message" => ("assistant", text()),
            "thread_rolled_back" => {
                self.roll_back(item.number("num_turns").unwrap_or_default() as usize);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let is_a_twin = self.unpaired.take().is_some_and(|earlier| earlier != type_name)
            && self
                .turns
                .last()
                .is_some_and(|last| (last.author, &last.text) == (Some(author), &text));
        if !is_a_twin {
            self.unpaired = Some(type_name);
            self.turns.push(Turn { author: Some(author), text, at: row.time("timestamp")? });
        }
        Ok(())
    }

    fn roll_back(&mut self, count: usize) {
        let prompts = self.turns.iter().enumerate().filter(|(_, turn)| turn.author == Some("user"));
        if let Some((first_undone, _)) = prompts.rev().take(count).last() {
            self.turns.truncate(first_undone);
        }
    }
}

fn typed_part(prompt: &str) -> &str {
    let has_context = EDITOR_CONTEXTS.iter().any(|start| prompt.trim_start().starts_with(start));
    let request = REQUEST_HEADINGS.iter().find_map(|heading| prompt.rsplit_once(heading));
    request.filter(|_| has_context).map_or(prompt, |(_, typed)| typed)
}
