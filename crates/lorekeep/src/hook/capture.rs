//! Saves what a conversation says.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use lorekeep_search::facts::instructions::lasting_instructions;
use lorekeep_server::indented;
use lorekeep_transfer::{original_text, without_private, wrap_recalled};
use lorekeep_types::{BatchSaved, Kind, SaveStatus, UNCONFIRMED, limits};
use serde_json::{Value, json};

use super::state::Hook;
use crate::code::Code;

const UNCONFIRMED_DAYS: i64 = 30;

impl Hook<'_> {
    /// Keeps what sounds like a lasting instruction for a while, and asks the agent to save it for good.
    pub(super) fn offer(&mut self, prompt: &str) -> Result<Option<String>> {
        let content = lasting_instructions(prompt).join(" ");
        if content.is_empty() {
            return Ok(None);
        }
        // A whole day makes the same words, said again that day, a repeat.
        let day = (Timestamp::now() + SignedDuration::from_hours(24 * UNCONFIRMED_DAYS))
            .strftime("%F")
            .to_string();
        let memory = json!({"content": content, "kind": Kind::Observation, "author": "user", "tags": [UNCONFIRMED], "expires": day});
        // What a user asks for holds on every branch.
        self.client.labels.checkout = None;
        let saved = self.save_batch(&[memory], None)?;
        let created = saved.results.into_iter().find(|saved| saved.status == SaveStatus::Created);
        Ok(created.map(|saved| {
            let heading = format!(
                "The user may have given a lasting instruction. If so, call remember with it as a preference, with \
                 supersedes {}; if not, forget that. Lorekeep keeps it for {UNCONFIRMED_DAYS} days.",
                saved.id
            );
            wrap_recalled(&heading, &format!("[{}]\n{}", saved.id, indented(&content)))
        }))
    }

    pub(super) fn checkpoint(&mut self, summary: &str) -> Result<()> {
        // This comes before the cut, since a private span may start outside the part that is kept.
        let summary = without_private(summary);
        // Claude Code puts its reasoning before it.
        let inner = summary.split_once("<summary>").map(|(_, rest)| rest);
        let inner =
            inner.map(|rest| rest.rsplit_once("</summary>").map_or(rest, |(inner, _)| inner));
        Code::of(&self.place, self.client.folder()).describe_any_write(&mut self.client);
        self.save(inner.unwrap_or(&summary), json!({"kind": Kind::Checkpoint}))
    }

    pub(super) fn capture(&mut self, author: &str, said: &str) -> Result<()> {
        let fields =
            json!({"kind": Kind::Message, "author": author, "thread": self.event.conversation()});
        self.save(said, fields)
    }

    fn save(&mut self, text: &str, mut fields: Value) -> Result<()> {
        let (own, mut memories) = (original_text(text).unwrap_or_default(), Vec::new());
        fields["source"] = self.client.labels.client.clone().into();
        let mut rest = own.as_str();
        while !rest.is_empty() {
            let (part, after) = rest.split_at(rest.floor_char_boundary(limits::CONTENT_BYTES));
            (fields["content"], rest) = (part.into(), after.trim_start());
            memories.push(fields.clone());
        }
        if memories.is_empty() {
            return Ok(());
        }
        self.save_batch(&memories, self.event.occasion().as_ref()).map(drop)
    }

    /// Of a hook's calls, the server logs only these.
    fn save_batch(&mut self, memories: &[Value], occasion: Option<&Value>) -> Result<BatchSaved> {
        self.client.labels.is_unlogged = false;
        let saved = self.client.save_batch(memories, occasion);
        self.client.labels.is_unlogged = true;
        saved
    }
}
